"""Read the reviewers' sheets, and find the row that each verdict is about."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from corpus_audit.contract.parts import Files
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import stored_rows
from corpus_audit.engine.waivers import refuse_delivered
from corpus_audit.errors import ContractError, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.readers.batches import fold_header
from corpus_audit.store.database import identifier
from corpus_audit.store.records import Attached, PinnedFile

VERDICTS = ("ok", "wrong", "unsure")
KEY_COLUMN = "row_key"
ANSWER_COLUMNS = ("verdict", "note", "correction")


class Opinion(NamedTuple):
    """What one sheet says of one row."""

    verdict: str
    note: str
    correction: str


def keyed_rows(context: CheckContext, wanted: str = "true") -> str:
    """A query for the seq, split, dialect and key of each row whose `content` satisfies the condition `wanted`.

    A key is a hash of the row's content, so it outlasts reordering and not an edit. Equal rows are numbered. It starts
    with a letter, so that no spreadsheet takes it for a number.
    """
    queries = [split.role_query({"identity": split.identity()}) for split in context.splits.values()]
    rows = " union all ".join(
        f"select seq, split, dialect, 'r' || left(identity, 16) as content from ({query})" for query in queries
    )
    return f"""
        select seq, split, dialect, content || '-' || row_number() over (partition by content order by seq) as key
        from ({rows}) where {wanted}
    """


def rows_with_keys(context: CheckContext, keys: Iterable[str]) -> dict[str, tuple[int, str, str | None]]:
    """The seq, split and dialect of the row that has each of these keys. A row that has changed has none of them."""
    sql = keyed_rows(context, "content in (select split_part(unnest($keys::varchar[]), '-', 1))")
    return {key: (seq, split, dialect) for seq, split, dialect, key in context.fetch(sql, keys=list(keys))}


def read_opinions(context: CheckContext) -> dict[str, list[Opinion]]:
    """What the sheets say of each row, by its key and in the order of the sheets. A blank verdict says nothing."""
    sheets = context.pin.review or Attached()
    if sheets.fault:
        raise ContractError(f"review.sheets: {sheets.fault.message}")
    opinions = defaultdict(list)
    for name, file in sheets.files:
        refuse_delivered(next(iter(context.splits.values())).contract, "review.sheets", Path(file.path))
        if name.startswith("~$"):
            continue  # Excel's lock on a workbook that is open.
        for key, opinion in _read_sheet(context, name, file).items():
            opinions[key].append(opinion)
    return opinions


def _read_sheet(context: CheckContext, name: str, file: PinnedFile) -> dict[str, Opinion]:
    columns, title = [KEY_COLUMN, *ANSWER_COLUMNS], f"review.sheets: {name}"
    pinned = Attached(files=[(name, file)])
    record, folder = read_attached("review.sheets", Files(files=[name]), pinned, columns, context.store)
    if not record.rows:
        return {}
    if missing := [column for column in (KEY_COLUMN, "verdict") if column not in record.stored_as]:
        raise ContractError(
            f"{title} has no column {listed(missing)} on its first sheet. "
            "Keep all the columns that `corpus-audit sample` wrote."
        )
    cells = [identifier(record.stored_as[column]) if column in record.stored_as else "null" for column in columns]
    selected = ", ".join(f"trim(coalesce({cell}, ''))" for cell in cells)
    opinions: dict[str, Opinion] = {}
    for line, key, written, note, correction in context.fetch(
        f"select _line, {selected} from {stored_rows(record, folder)} order by _row"
    ):
        if not (verdict := fold_header(written)):
            continue
        if verdict not in VERDICTS:
            raise ContractError(f"{title}, row {line}: {listed([written])} is no verdict. Write {listed(VERDICTS)}.")
        if not key:
            raise ContractError(f"{title}, row {line}: it has a verdict and no {KEY_COLUMN}. Restore the cell.")
        if opinions.setdefault(key, Opinion(verdict, note, correction)).verdict != verdict:
            raise ContractError(f"{title}, row {line}: the same row stands higher up with another verdict. Keep one.")
    return opinions
