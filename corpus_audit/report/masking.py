"""Mask the personal data in findings: in a check's examples, and by the same rules in a whole table of them.

A finding's value or suggestion may be cut out of one of its row's texts, and is then no longer recognisable as part of
a phone number or a national id. It is masked whole if the texts hold it before they are masked, and not after.
"""

from corpus_audit.store.database import Connection, add_function
from corpus_audit.store.records import Record
from corpus_audit.store.results import Finding
from corpus_audit.text.personal import masked, masked_text

_MASK = "[MASKED]"
_TEXTS = ("text", "input", "reference")
_EXCERPTS = ("value", "suggestion")
_QUOTING = (*_TEXTS, *_EXCERPTS, "id", "reason", "label", "dialect", "partner_id", "partner_text", "partner_label")


def masked_fields[R: Record](record: R, *fields: str) -> R:
    """The record with personal data masked in these fields, each of which is a text or holds lists of texts."""
    return record.model_copy(update={name: _masked_value(getattr(record, name)) for name in fields})


def masked_finding(finding: Finding) -> Finding:
    shared = masked_fields(finding, *_QUOTING)
    before, after = ("\n".join(getattr(each, name) or "" for name in _TEXTS) for each in (finding, shared))
    excerpts = {name: excerpt for name in _EXCERPTS if (excerpt := getattr(shared, name))}
    hidden = [name for name, excerpt in excerpts.items() if excerpt in before and excerpt not in after]
    return shared.model_copy(update=dict.fromkeys(hidden, _MASK))


def masked_findings(database: Connection, table: str) -> str:
    """A query for the findings of a table, masked. Call it once for a connection."""
    add_function(database, "masked_for_others", masked, ["varchar"], "varchar")
    texts = f"concat_ws(chr(10), {', '.join(_TEXTS)})"
    cells = ", ".join(f"masked_for_others({name}) as {name}" for name in _QUOTING)
    excerpts = ", ".join(
        f"if(contains(unmasked, {name}) and not contains({texts}, {name}), '{_MASK}', {name}) as {name}"
        for name in _EXCERPTS
    )
    return f"(select * replace ({excerpts}) from (select * replace ({cells}), {texts} as unmasked from {table}))"


def _masked_value(value: object) -> object:
    if isinstance(value, list):
        return [_masked_value(each) for each in value]
    return masked_text(value) if isinstance(value, str) else value
