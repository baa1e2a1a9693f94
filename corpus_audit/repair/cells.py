"""Edit a row whose cells are all text, as those of a CSV file or a sheet are."""

from collections.abc import Sequence

from corpus_audit.contract.spans import Spans
from corpus_audit.repair.edits import CannotEditError, Edit
from corpus_audit.repair.json_text import anchored, anchored_at, column_steps


def edited_cells(names: Sequence[str], cells: Sequence[str], edit: Edit, fields: Spans | None) -> dict[int, str]:
    """The new text of each cell that changes, by its index. None changes if the edit is refused."""
    changed = {}
    if fields and edit.anchors:
        try:
            name, *inner = column_steps(names, str(fields.column))
            index = names.index(str(name))
            if inner:
                changed[index] = anchored_at(cells[index], tuple(inner), edit.anchors, fields)
            else:
                changed[index] = anchored(cells[index], edit.anchors, fields)
        except CannotEditError as reason:
            edit.refused = str(reason)
    return changed
