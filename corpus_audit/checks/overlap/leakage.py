"""Texts that an earlier split has too."""

from collections.abc import Iterator

from corpus_audit.checks.overlap import GROUP
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import EXACT_KEYS, LeakageOptions, copies, leak_key, leaks, without_empty_scopes
from corpus_audit.engine.copy_figures import leakage_figures
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Texts in an earlier split",
    scope="later",
    problem="with a text that is in an earlier split",
    remedy="Remove each text from one of the splits. A model can score on these rows from memory.",
    options=LeakageOptions,
)
def leakage(context: CheckContext, split: Split) -> Query:
    """No text is in an earlier split too, once letter case, punctuation, invisible marks and Arabic spelling variants
    are set aside (or at another `level`). A text is taken with its set of choices and its chosen and rejected answers.
    """
    table, key = leak_key(context)
    found = leaks(table, split, without_empty_scopes(context, split, "leakage", key))
    return query(f"select seq, partner, 'the same text is in an earlier split' as reason from ({found})")


@measure(group=GROUP, scope="later", parent_check="leakage")
def leaked_texts(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the number of leaked rows at the exact and normalized levels."""
    for level, key in EXACT_KEYS.items():
        yield from leakage_figures(context, split, level, leaks(copies(context, "normalized"), split, key))


_SEVERAL_TEXTS = Condition("several text columns", lambda contract, _: len(contract.columns.text) > 1)


@measure(group=GROUP, scope="later", applies=_SEVERAL_TEXTS, parent_check="leakage")
def leaked_in_any_column(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the number of rows of which any one text stands in any text column of an earlier split."""
    cells = ", ".join(f"text_{index}" for index in range(len(context.contract.columns.text)))
    sides = context.shared_table(
        "text_sides",
        f"""
        select seq, position, dialect, fingerprint(normalized(side)) as code
        from (select seq, position, dialect, unnest([{cells}]) as side from rows) where not blank(side)
        """,
    )
    leaked = f"""
        select own.dialect, list_sort(list(distinct earlier.position)) as positions
        from {sides} own join (select distinct code, position from {sides} where position < {split.position}) earlier
            using (code)
        where own.position = {split.position} group by own.seq, own.dialect
    """
    return leakage_figures(context, split, "any_column", leaked)
