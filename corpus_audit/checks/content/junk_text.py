"""Cells in which something else stands in place of the text."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa

from corpus_audit.checks.content import GROUP
from corpus_audit.checks.content.marking import Mark, first_of_each_row, marked_cells
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.prose import ProseColumn, prose_columns
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.readers.parallel import in_order

if TYPE_CHECKING:
    from corpus_audit.text.junk.finding import Purpose

# A rejected answer and a system's output are left out, since they are allowed to be bad.
_PURPOSES: dict[str, Purpose] = {"text": "text", "reference": "reference", "reply": "reply", "chosen": "reply"}


@check(
    group=GROUP,
    title="Junk in place of text",
    severity="warn",
    fail_share=10,
    problem="with junk in place of text",
    remedy="Write the missing text, and remove what a model, a template or a web page left behind.",
    advice="Where such rows are wanted, as refusals are in safety data, set `junk_text: {severity: warn}`.",
)
def junk_text(context: CheckContext, split: Split) -> Query:
    """No text, reference, chosen answer or assistant's turn is a placeholder, a model's refusal or boilerplate in
    English or Arabic, a loop, or only punctuation, and none holds leftover markup. Emoji, laughter, code and numbers
    are sound.
    """
    columns = [column for column in prose_columns(split) if column.role in _PURPOSES]
    return first_of_each_row(context, [table for column in columns for table in _judged(context, split, column)])


def _judged(context: CheckContext, split: Split, column: ProseColumn) -> Iterator[pa.Table | None]:
    from corpus_audit.text.junk.finding import ColumnStyle, Kind, junk_by_row

    texts = [f"text_{index}" for index in range(len(context.contract.roles()["text"]))]
    others = [cell for cell in texts if cell != column.cell]
    if column.role == "text":
        others.append("reference")
    rest = others[0] if len(others) == 1 else f"concat_ws(chr(10), {', '.join(others)})"
    batches = context.batches(column.cells(split, f"{rest} as rest"), split)
    if (first := next(batches, None)) is None:
        return iter([])
    style = ColumnStyle.of(first["cell"], _PURPOSES[column.role], may_be_optional=column.cell in texts[1:])

    def judge(batch: pa.RecordBatch) -> pa.Table | None:
        marks = []
        for row, junk in junk_by_row(batch["cell"], style, batch["rest"]):
            # Preference data for safety chooses the refusal on purpose, and a tokenizer leaves stops as sentences.
            is_chosen_refusal = column.role == "chosen" and junk.kind is Kind.REFUSAL
            may_be_wanted = is_chosen_refusal or (junk.kind is Kind.NO_WORDS and split.has("tokens"))
            reason = f"'{column.name}' {junk.kind.value}"
            marks.append(Mark(row, reason, junk.start, junk.end, warn_only=junk.is_minor or may_be_wanted))
        return marked_cells(batch, column, marks)

    return in_order(judge, chain([first], batches))
