"""Phone numbers, e-mail addresses, accounts and national ids in the text."""

from collections.abc import Iterator

import pyarrow as pa

from corpus_audit.checks.content import GROUP
from corpus_audit.checks.content.marking import Mark, first_of_each_row, marked_cells
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.prose import ProseColumn, prose_columns, turn_contents
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal
from corpus_audit.text.personal import SCREEN, matches


@check(
    group=GROUP,
    title="Personal data",
    severity="warn",
    problem="with personal data",
    remedy="Remove the personal data, or put a mask such as [PHONE] in its place.",
    advice="`corpus-audit fix --mask-personal` writes a masked copy.",
)
def personal_data(context: CheckContext, split: Split) -> Query:
    """No text, answer, choice or turn holds a phone number, an e-mail address, an IBAN, a card number or a national
    id, in any script's digits.
    """
    found = []
    for column in [*prose_columns(split), *_further_columns(split)]:
        screened = f"from ({column.cells(split)}) where regexp_matches(cell, {literal(SCREEN)})"
        found += [marked_cells(batch, column, _marks(batch, column)) for batch in context.batches(screened, split)]
    return first_of_each_row(context, found)


def _further_columns(split: Split) -> Iterator[ProseColumn]:
    """Yield all the turns of a conversation that is not the text, since its questions are then no text either."""
    if "turns" in (split.record.typed or []):
        roles = split.contract.roles()
        columns = [name for role in ("text", "reference", "output") for name in roles.get(role, [])]
        chat = next(name for name in columns if split.record.shapes.get(name) == "chat")
        if chat not in roles["text"]:
            yield ProseColumn(chat, "turns", turn_contents("turns"))


def _marks(batch: pa.RecordBatch, column: ProseColumn) -> Iterator[Mark]:
    for row, cell in enumerate(batch["cell"].to_pylist()):
        if found := matches(cell):
            kinds = " and ".join(dict.fromkeys(match.kind.value for match in found))
            yield Mark(row, f"'{column.name}' holds {kinds}", found[0].start, found[0].end)
