"""Which references of a split are parallel to its texts, and which runs of them have slipped."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.tasks.languages.expected import TextColumn, has_arabizi, main_language, text_columns
from corpus_audit.text.alignment import Run
from corpus_audit.text.code_points import Array, in_threads
from corpus_audit.text.language_codes import ARABIC
from corpus_audit.text.languages import identify
from corpus_audit.text.pairs import OUTLINE, Pairs, outline
from corpus_audit.text.slips import PairModel, find_slips, fit, length_agreement, realigned, sample_rows
from corpus_audit.text.translation_faults import PairStyle

_MIN_PAIRS = 5
_SLIPS = pa.schema({"seq": "int64", "place": "int64", "offset": "int64", "first": "int64", "column_name": "string"})


class Parallel(NamedTuple):
    """A reference column, and the text column whose lengths it follows."""

    source: TextColumn
    target: TextColumn
    model: PairModel
    ratio: float
    """The usual log of the reference's length over the text's."""
    style: PairStyle
    is_one_language: bool
    """Both sides are in one language, or its dialects."""
    is_translation: bool
    """A reference says what its text says. A rewrite, such as a swap of sentiment, is parallel and need not."""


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

    def fill(cells: pa.Array, outlines: Array, start: int, end: int) -> None:
        outlines[start:end] = outline(cells[start:end])

    for batch in context.batches(f"select {parallel.source.name}, {parallel.target.name} from {split.view}", split):
        for cells, outlines in zip(batch.columns, pairs, strict=True):
            in_threads(partial(fill, cells, outlines[done:]), len(batch))
        done += len(batch)
    return pairs, find_slips(pairs, parallel.model)


def cells_of(context: CheckContext, split: Split, rows: Array, *columns: TextColumn) -> Iterator[pa.RecordBatch]:
    """The `row_no` and these columns of some rows, in batches and in no set order."""
    if len(rows):
        context.database.register("wanted_rows", pa.table({"row_no": rows}))
        names = ", ".join(column.name for column in columns)
        yield from context.batches(
            f"select row_no, {names} from {split.view} semi join wanted_rows using (row_no)", split
        )


def slipped_references(context: CheckContext, split: Split) -> str:
    """The name of a table of each slipped reference: its `seq` and `column_name`, the row (`place`) whose text it
    translates, the `offset` to that row, and the `first` row of its run.
    """
    name, first_seq = f"slipped_references_{split.position}", split.position << ROW_BITS
    if not context.has(name):
        parts = [_SLIPS.empty_table()]
        for parallel in parallel_columns(context, split):
            pairs, runs = outlined(context, split, parallel)
            for run in runs:
                rows = run.start + np.flatnonzero(pairs.targets["length"][run.start : run.end])
                places = rows + run.offset
                is_outside = (places < 0) | (places >= split.record.rows)
                constants = [[value] * len(rows) for value in (run.offset, first_seq + rows[0], parallel.target.name)]
                cells = [first_seq + rows, pa.array(first_seq + places, mask=is_outside), *constants]
                parts.append(pa.table(cells, schema=_SLIPS))
        context.database.register("slipped", pa.concat_tables(parts))
    return context.shared(name, "from slipped")


def _parallel_columns(context: CheckContext, split: Split) -> list[Parallel]:
    columns = text_columns(context, split)
    sample = pa.Table.from_batches(cells_of(context, split, sample_rows(split.record.rows), *columns)).sort_by("row_no")
    found = []
    for target in (column for column in columns if column.role == "reference"):
        each = (_parallel(context, sample, source, target) for source in columns if source.role == "text")
        if parallel := next(filter(None, each), None):
            found.append(parallel)
    return found


def _parallel(context: CheckContext, sample: pa.Table, source: TextColumn, target: TextColumn) -> Parallel | None:
    texts = [sample[column.name].combine_chunks() for column in (source, target)]
    pairs = Pairs(*map(outline, texts))
    if (filled := pairs.are_filled()).sum() < _MIN_PAIRS:
        return None
    model = fit(pairs)
    lengths = length_agreement(realigned(pairs, model))
    identified = list(map(identify, texts))
    languages = main_language(identified[0]), main_language(identified[1])
    shares_script = (pairs.sources["script"] == pairs.targets["script"])[filled].mean() >= 0.8
    if not shares_script:
        is_one_language = False
    elif all(languages):
        is_one_language = languages[0] == languages[1]
    else:
        # Code, markup or a language that the identifier lacks: only texts with few words in common are in two.
        is_one_language = model.overlap_gain >= 0.15 or model.chance_overlap >= 0.3

    # In a small sample, chance alone gives some excess. Texts of one length cannot show any, and only agree.
    excess = lengths.excess - 1 / np.sqrt(filled.sum())
    agrees = lengths.near >= 0.65 and model.length_spread < 0.3
    if not is_one_language:
        is_parallel = is_translation = excess >= 0.2 or agrees
    else:
        shares_words = model.overlap_gain >= 0.1
        is_rewrite = bool(context.contract.target_label)
        between_dialects = languages[0] == ARABIC and (excess >= 0.35 or (agrees and shares_words))
        is_translation = not is_rewrite and (between_dialects or excess >= 0.75)
        is_parallel = is_translation or between_dialects or (excess >= 0.35 and model.overlap_gain >= 0.2)
    if not is_parallel:
        return None
    style = PairStyle(
        knows_words=set(languages) <= {"en", ARABIC},
        may_drop=is_one_language,
        has_arabizi=any(has_arabizi(each) for each in identified),
    )
    return Parallel(source, target, model, lengths.ratio, style, is_one_language, bool(is_translation))
