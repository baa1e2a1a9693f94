"""Which references of a split are parallel to its texts, and which runs of them have slipped."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.languages.expected import TextColumn, has_arabizi, main_language, text_columns
from corpus_audit.tasks.slip_tables import slip_table, slipped_run
from corpus_audit.text.alignment import Run
from corpus_audit.text.code_points import Array
from corpus_audit.text.language_codes import ARABIC
from corpus_audit.text.languages import identify
from corpus_audit.text.pairs import OUTLINE, Pairs, outline
from corpus_audit.text.relations import Relation, relation_of
from corpus_audit.text.slips import PairModel, find_slips, fit, realigned, sample_rows
from corpus_audit.text.translation_faults import PairStyle

_MIN_PAIRS = 5


class Parallel(NamedTuple):
    """A reference column, and the text column whose lengths it follows."""

    source: TextColumn
    target: TextColumn
    model: PairModel
    relation: Relation
    style: PairStyle


def parallel_columns(context: CheckContext, split: Split) -> list[Parallel]:
    """Each reference column that is parallel to a text column, judged from a sample. SkipError if there is none."""
    if not split.has("reference"):
        raise SkipError("the split has no references")
    if not (found := context.memoize(f"parallel columns of {split.name}", partial(_parallel_columns, context, split))):
        raise SkipError("the references are not parallel to the texts: their lengths do not follow the texts'")
    return found


def outlined(context: CheckContext, split: Split, parallel: Parallel) -> tuple[Pairs, list[Run]]:
    """The outlines of all rows of two parallel columns, and the slipped runs among them."""
    pairs, done = Pairs(*(np.empty(split.record.rows, OUTLINE) for _ in range(2))), 0
    sql = f"select {parallel.source.name}, {parallel.target.name} from {split.view}"
    for outlines in context.map_batches(lambda batch: list(map(outline, batch.columns)), sql, split):
        for side, own in zip(pairs, outlines, strict=True):
            side[done : done + len(own)] = own
        done += len(outlines[0])
    return pairs, find_slips(pairs, parallel.model)


def cells_of(context: CheckContext, split: Split, rows: Array, *columns: str) -> Iterator[pa.RecordBatch]:
    """The `row_no` and these columns of some rows, in batches and in no set order."""
    if len(rows):
        context.database.register("wanted_rows", pa.table({"row_no": rows}))
        names = ", ".join(columns)
        yield from context.batches(
            f"select row_no, {names} from {split.view} semi join wanted_rows using (row_no)", split
        )


def slipped_references(context: CheckContext, split: Split) -> str:
    """The name of a `slip_table` of the references that translate another row's text."""
    name = f"slipped_references_{split.position}"
    if context.has_table(name):
        return name
    slips = []
    for parallel in parallel_columns(context, split):
        pairs, runs = outlined(context, split, parallel)
        for run in runs:
            filled_rows = run.start + np.flatnonzero(pairs.targets["length"][run.start : run.end])
            slips.append(slipped_run(split, parallel.target.name, filled_rows, run.offset))
    return slip_table(context, name, slips)


def _parallel_columns(context: CheckContext, split: Split) -> list[Parallel]:
    columns = text_columns(context, split)
    names = [column.name for column in columns]
    sample = pa.Table.from_batches(cells_of(context, split, sample_rows(split.record.rows), *names)).sort_by("row_no")
    found = []
    for target in (column for column in columns if column.role == "reference"):
        each = (_parallel(context, sample, source, target) for source in columns if source.role == "text")
        if parallel := next(filter(None, each), None):
            found.append(parallel)
    return found


def _parallel(context: CheckContext, sample: pa.Table, source: TextColumn, target: TextColumn) -> Parallel | None:
    texts = [sample[column.name].combine_chunks() for column in (source, target)]
    pairs = Pairs(*map(outline, texts))
    if pairs.are_filled().sum() < _MIN_PAIRS:
        return None
    identified = list(map(identify, texts))
    if any((each.scripts >= 0)[pairs.are_filled()].mean() < 0.5 for each in identified):
        return None  # Numbers or symbols are no language.
    languages = [main_language(each) for each in identified]
    model = fit(pairs)
    pairs = realigned(pairs, model)
    if not (relation := relation_of(pairs.take(pairs.are_filled()), model, languages)):
        return None
    style = PairStyle(
        knows_words=set(languages) <= {"en", ARABIC},
        may_drop=relation.is_one_language,
        has_arabizi=any(has_arabizi(each) for each in identified),
    )
    if context.contract.target_label:
        relation = relation._replace(is_translation=False)
    return Parallel(source, target, model, relation, style)
