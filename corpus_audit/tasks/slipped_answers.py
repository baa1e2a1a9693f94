"""The answers of a split that stand on the wrong rows, where they are no translations of their texts."""

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.slip_tables import slip_table, slipped_run
from corpus_audit.text.slipped_answers import LEAST_EVIDENCE, best_offsets, slipped_runs

_BLOCK_ROWS, _SAMPLED_BLOCKS, _LONGEST = 50, 60, 1000
_LEAST_FITTING_SHARE = 0.2


def slipped_answers(context: CheckContext, split: Split, role: str) -> str:
    """Return the name of a `slip_table` of the answers in this role.

    Blocks of rows from all over the split are read first, and the rest only if a run shows in them. The last block is
    always among them, since a deleted cell moves every cell below it.
    """
    name = f"slipped_{role}_{split.position}"
    if context.has_table(name):
        return name
    if split.record.blind or not split.has(role):
        raise SkipError("the split has no answers")
    rows = split.record.rows
    step = rows // (_BLOCK_ROWS * _SAMPLED_BLOCKS) + 1
    offsets = _offsets(context, split, role, f"({rows} - 1 - row_no) // {_BLOCK_ROWS} % {step} = 0")
    runs = list(slipped_runs(offsets))
    if runs and step > 1:
        runs = list(slipped_runs(_offsets(context, split, role, "true")))
    if not runs and offsets.count(0) < max(LEAST_EVIDENCE, _LEAST_FITTING_SHARE * len(offsets)):
        raise SkipError("the answers follow their texts neither in length nor in words")
    slips = [slipped_run(split, role, np.arange(run.start, run.end), run.offset) for run in runs]
    return slip_table(context, name, slips)


def _offsets(context: CheckContext, split: Split, role: str, condition: str) -> list[int | None]:
    cells = ", ".join(f"left(coalesce({column}, ''), {_LONGEST})" for column in ("text", role))
    offsets = []
    for batch in context.batches(f"select {cells} from {split.view} where {condition}", split):
        offsets += best_offsets(batch[0].to_pylist(), batch[1].to_pylist())
    return offsets
