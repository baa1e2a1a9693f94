"""Published entries beside the floors."""

import re
from collections.abc import Iterator, Sequence

from corpus_audit.contract.scoring import Leaderboard
from corpus_audit.contract.task_kinds import CORRELATIONS
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured
from corpus_audit.engine.splits import stored_rows
from corpus_audit.errors import ContractError, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.scoring.printed import number
from corpus_audit.store.database import identifier
from corpus_audit.store.results import Absent, Figure

_NO_SCORE = ("", "-", "–", "—", "n/a", "na")


def entries_against_floors(context: CheckContext) -> Iterator[Measured]:
    """Yield each entry's scores, and how many entries lie below each floor."""
    board = context.contract.leaderboard
    assert board
    floors = [figure for figure in context.upstream_figures() if figure.of == "floor" and figure.slice == board.slice]
    with_floors = list(dict.fromkeys(figure.split for figure in floors))
    split = board.split if board.split in with_floors or not with_floors else with_floors[-1]
    if (scored_on := board.scored_on or board.split) != split:
        yield (
            f"The leaderboard's entries were scored on '{scored_on}' and the floors on '{split}'. "
            "Read the comparison as a scale, not as a ranking."
        )
    for metric, scores in _entries(context, board).items():
        for name, value in scores.items():
            yield Figure(name=f"leaderboard.{metric}", split=split, slice=name, value=value, of="entry")
        yield Figure(name="leaderboard.entries", split=split, slice=metric, value=len(scores))
        own = [floor for floor in floors if floor.split == split and floor.metric == metric]
        for floor in own:
            below = sum(value < floor.value for value in scores.values())
            yield Figure(name="leaderboard.below", split=split, slice=floor.name, value=below)
        if not own:
            yield Absent(name="leaderboard.below", split=split, slice=metric, reason=f"there is no floor for {metric}")


def _entries(context: CheckContext, board: Leaderboard) -> dict[str, dict[str, float]]:
    """Return the entries' scores, by metric and then by name."""
    wanted = [*board.scores, *filter(None, [board.name])]
    files, pinned = context.contract.tables[board.table], context.pin.tables[board.table]
    record, folder = read_attached(f"tables.{board.table}", files, pinned, wanted, context.store)
    if missing := [column for column in wanted if column not in record.stored_as]:
        raise ContractError(
            f"leaderboard: the table '{board.table}' has no column {listed(missing)}. "
            f"Its columns are: {listed(record.columns, 60)}."
        )
    selected = ", ".join(map(identifier, record.columns))
    table = context.database.sql(f"select {selected}, _line from {stored_rows(record, folder)} order by _row")
    cells = table.to_arrow_table().to_pydict()
    words = (column for column in record.columns if any(re.search(r"[^\W\d]", cell or "") for cell in cells[column]))
    named_in = record.stored_as[board.name] if board.name else next((c for c in words if c not in board.scores), "")
    names = [name or "" for name in cells.get(named_in, [""] * record.rows)]
    names = [
        name if name and names.count(name) == 1 else f"{name} (line {line})".strip()
        for name, line in zip(names, cells["_line"], strict=True)
    ]
    return {
        metric: _scores(board, column, metric in CORRELATIONS, names, cells[record.stored_as[column]])
        for column, metric in board.scores.items()
    }


def _scores(
    board: Leaderboard, column: str, is_correlation: bool, names: Sequence[str], cells: Sequence[str | None]
) -> dict[str, float]:
    """Return one column's scores on the scale of the floors. Papers print a correlation as it is, or times 100."""
    scores, lowest = {}, -100 if is_correlation else 0
    for name, cell in zip(names, cells, strict=True):
        if (text := (cell or "").strip()).lower() in _NO_SCORE:
            continue
        # No score reaches a thousand, so a comma is a decimal one.
        score = number(text.replace(",", "."))
        if score is None or not lowest <= score <= 100:
            raise ContractError(
                f"leaderboard: '{text[:60]}' in the column '{column}' is no score from {lowest} to 100."
            )
        scores[name] = float(score)
    is_small = bool(scores) and max(map(abs, scores.values())) <= 1
    if is_correlation:
        factor = 1 if is_small else 0.01
    elif not is_small:
        factor = 1
    elif board.scale is not None:
        factor = board.scale
    else:
        raise ContractError(
            f"leaderboard.scale: the column '{column}' lies wholly within 0 to 1, and floors run from 0 to 100. "
            "Add `scale: 100`, or `scale: 1` if the scores are that low."
        )
    return {name: round(score * factor, 10) for name, score in scores.items()}
