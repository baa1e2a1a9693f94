"""Labels and dialect tags that are another spelling of a commoner one."""

import re
import unicodedata

import pyarrow as pa

from corpus_audit.checks.annotations import GROUP
from corpus_audit.engine.conditions import NO_CHOICES, has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.dialect_counts import MAX_SLICES
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split

_FINAL_STOPS = ".۔。"
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0$")


@check(
    group=GROUP,
    title="Labels in several spellings",
    scope="with_earlier",
    applies=(has_roles("label") & NO_CHOICES) | has_roles("dialect"),
    uses=("labels", "dialects"),
    problem="with another spelling of a label or dialect tag",
    remedy="Spell each label and tag one way. Each other spelling counts as one more class.",
    advice="If the spellings are different classes, list them under `labels` or `dialects`.",
)
def label_spelling(context: CheckContext, split: Split) -> Query:
    """Where the contract lists no labels or dialects, none differs from a commoner one only in letter case, spaces, a
    final stop or Unicode form, or as 1.0 does from 1. Nor does one differ in that way from its spelling in an earlier
    split.
    """
    contract, values = context.contract, {}
    if split.has("label") and not (contract.labels or contract.columns.choices):
        values["label"] = "unnest(if(blind, [], labels))"
    if split.has("dialect") and not contract.dialects and contract.columns.dialect != contract.columns.label:
        values["dialect tag"] = "dialect"
    if not values:
        raise SkipError("the contract lists the values that are allowed, or the split has none")
    each_value = " union all ".join(
        f"select seq, position, '{kind}' as kind, {value} as value from rows" for kind, value in values.items()
    )
    if not (respelt := _respellings(context, f"from ({each_value}) where position <= {split.position}")):
        return context.findings_from_rows([])
    context.database.register("respelt", pa.Table.from_pylist(respelt))
    return query(
        f"""
        select seq, seq as item, value, suggestion, 'the ' || kind || ' is spelt otherwise elsewhere' as reason
        from ({each_value}) join respelt using (kind, value) where position = {split.position}
        """
    )


def _respellings(context: CheckContext, values: str) -> list[dict[str, str]]:
    """Return each value that is not in its usual spelling, with that spelling.

    The usual one is the commonest in the first split that has any. If later splits could outvote that split, which is
    checked without them, neither would have a finding.
    """
    counted = context.fetch(
        f"""
        select kind, value from ({values}) where value is not null
        group by kind, value, position order by position, count(*) desc, min(seq) limit {20 * MAX_SLICES}
        """
    )
    usual: dict[tuple[str, str], str] = {}
    respelt = []
    for kind, value in dict.fromkeys(counted):
        commonest = usual.setdefault((kind, _bare(value)), value)
        if commonest != value:
            respelt.append({"kind": kind, "value": value, "suggestion": commonest})
    return respelt


def _bare(value: str) -> str:
    """Return the value without letter case, spaces, invisible marks, a final stop or the .0 of a whole number."""
    letters = unicodedata.normalize("NFKC", value).casefold()
    bare = "".join(letter for letter in letters if not letter.isspace() and unicodedata.category(letter) != "Cf")
    bare = _WHOLE_NUMBER.sub(r"\1", bare)
    return bare.rstrip(_FINAL_STOPS) or bare
