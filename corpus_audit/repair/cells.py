"""Edit a row whose cells are all text, as those of a CSV file or a sheet are."""

from collections.abc import Sequence

from corpus_audit.repair.anchoring import anchored_at, spans_path
from corpus_audit.repair.edits import Edit, Job


def edited_cells(names: Sequence[str], cells: Sequence[str], edit: Edit, job: Job) -> dict[int, str]:
    """The new text of each cell that changes, by its index."""
    new = list(cells)
    if edit.anchors:
        with edit.attempt():
            name, *inner = spans_path(names, job)
            index = names.index(str(name))
            new[index] = anchored_at(cells[index], tuple(inner), edit.anchors, job)
    if edit.masks:
        new = list(map(edit.masks.in_cell, new))
    return {index: cell for index, cell in enumerate(new) if cell != cells[index]}
