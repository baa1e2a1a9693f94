"""The findings of the check `translation`. Outlines pick the suspect rows, and only those are read closely."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.tasks.languages.expected import TextColumn, expected_of, sample_texts, text_columns
from corpus_audit.tasks.languages.glossary import read_glossary
from corpus_audit.tasks.languages.parallel import Parallel, cells_of, outlined, parallel_columns
from corpus_audit.tasks.languages.shared_references import shared_references
from corpus_audit.text.code_points import Array
from corpus_audit.text.glossary import Glossary
from corpus_audit.text.language_codes import are_close, named_language
from corpus_audit.text.numbers import LARGE_SCALES
from corpus_audit.text.pairs import HAS_CODE, HAS_LARGE_NUMBER, Pairs
from corpus_audit.text.patterns import matches
from corpus_audit.text.scripts import count_letters
from corpus_audit.text.translation_faults import Fault, changed_items

_MIN_TOLERANCE, _TOLERATED_SPREADS, _MIN_GROUP_ROWS = np.log(2), 4.5, 20
_REWRITE_TOLERANCE = np.log(4)
_MIN_COPIED_WORDS, _MIN_COSINE, _TOLERATED_COSINE_SPREADS = 4, 0.3, 4
_NOT_PARALLEL = "the references do not follow their texts in length and numbers, as translations do"
_TRANSLATED = re.compile("translat|ترجم", re.IGNORECASE)
_FINDINGS = pa.schema(
    {
        **dict.fromkeys(("seq", "partner", "span_start", "span_end"), "int64"),
        **dict.fromkeys(("reason", "marked_in", "value", "suggestion"), "string"),
    }
)


def translation_faults(context: CheckContext, split: Split) -> Query:
    """A query for the rows whose reference is no sound translation of their text, with the first fault of each."""
    glossary = context.memoize("glossary", lambda: read_glossary(context))
    if not split.has("reference"):
        raise SkipError("the split has no references")
    translations = _translations(context, split)
    is_unchecked = not translations and _should_be_translations(context, split)
    if not (translations or glossary or is_unchecked):
        raise SkipError(_NOT_PARALLEL)
    parts = [_FINDINGS.empty_table()]
    for parallel in translations:
        parts += _faults_of(context, split, parallel)
    if glossary:
        parts += _breaches(context, split, glossary)
    found = pa.concat_tables(parts)
    if is_unchecked and not len(found):
        return context.findings_from_rows([])._replace(decided=("warn", f"{_NOT_PARALLEL}, so none was checked"))
    context.database.register("translation_faults", found.append_column("rank", pa.array(np.arange(len(found)))))
    return query("select distinct on (seq) * exclude (rank) from translation_faults order by seq, rank")


def _should_be_translations(context: CheckContext, split: Split) -> bool:
    """Whether the two sides are in two languages, or are named so, and have enough rows to show a parallel."""
    if len(sample_texts(context, split, "reference")) < _MIN_GROUP_ROWS or context.contract.target_label:
        return False
    names = [context.contract.roles()[role][0] for role in ("text", "reference")]
    if _TRANSLATED.search(names[1]) or all(map(named_language, names)):
        return True
    columns = text_columns(context, split)
    source, target = (expected_of(context, split, column).language for column in (columns[0], columns[-1]))
    return bool(source and target and not are_close(source, target))


def _translations(context: CheckContext, split: Split) -> list[Parallel]:
    """The split's columns that are translations. If it shows none, an earlier split's hold it to their measure."""
    for each in [split, *list(context.splits.values())[: split.position]]:
        with suppress(SkipError):
            if found := [one for one in parallel_columns(context, each) if one.relation.is_translation]:
                return found
    return []


def _faults_of(context: CheckContext, split: Split, parallel: Parallel) -> Iterator[pa.Table]:
    source, target = parallel.source, parallel.target
    pairs, runs = outlined(context, split, parallel)
    is_judged = pairs.are_filled()
    for run in runs:
        is_judged[run.start : run.end] = False  # `alignment` names the cause of these.
    stretch = _stretch(pairs, parallel)
    is_copy = (pairs.sources["text"] == pairs.targets["text"]) & (not parallel.relation.is_one_language)
    may_differ = _may_differ(pairs)
    rows = np.flatnonzero(is_judged & (may_differ | is_copy | (stretch != 1) | (pairs.sources["numbers"] != 0)))

    for batch in cells_of(context, split, rows, source.name, target.name):
        numbers = batch["row_no"].to_numpy()
        is_open = may_differ[numbers] | (matches(batch[1], LARGE_SCALES) != matches(batch[2], LARGE_SCALES))
        is_untranslated = is_copy[numbers]
        copies = count_letters(batch[1].filter(is_untranslated))
        is_untranslated[is_copy[numbers]] = copies.plain_words >= _MIN_COPIED_WORDS
        kept = np.flatnonzero(is_open | is_untranslated | (stretch[numbers] != 1))
        findings = []
        for index, text, reference in zip(
            kept, batch[1].take(kept).to_pylist(), batch[2].take(kept).to_pylist(), strict=True
        ):
            row = int(numbers[index])
            fault: Fault | None
            if is_untranslated[index]:
                fault = Fault("is its text, left untranslated", "target", 0, len(reference))
            elif stretch[row] != 1:
                fault = Fault(_length_reason(stretch[row]), "target", 0, len(reference))
            else:
                fault = next(changed_items(text, reference, parallel.style), None)
            if fault:
                findings.append(_finding(split, row, fault, (source, target), (text, reference)))
        yield pa.Table.from_pylist(findings, _FINDINGS)

    shared = shared_references(context, split, parallel, pairs, is_judged)
    yield from _whole_references(context, split, parallel, shared, "is also that of an unrelated text")
    if context.contract.embeddings:
        distant = dict.fromkeys(_far_in_meaning(context, split, parallel, is_judged).tolist())
        yield from _whole_references(context, split, parallel, distant, "is far from its text in meaning")


def _may_differ(pairs: Pairs) -> Array:
    """Whether a pair may differ in a URL, tag, placeholder or number. A small number on one side alone is spelt out."""
    flags = pairs.sources["flags"] | pairs.targets["flags"]
    ours, theirs = pairs.sources["numbers"], pairs.targets["numbers"]
    may_be_changed = ((ours != 0) & (theirs != 0)) | (flags & HAS_LARGE_NUMBER > 0)
    may_differ: Array = (flags & HAS_CODE > 0) | ((ours != theirs) & may_be_changed)
    return may_differ


def _stretch(pairs: Pairs, parallel: Parallel) -> Array:
    """Each reference's length over the usual one for its text, or 1 where the two are within what is tolerated."""
    deviations = pairs.log_ratios() - np.float32(parallel.relation.ratio)
    is_usual = pairs.are_filled() & (np.abs(deviations) < 0.5)
    # Each pair of scripts has a ratio of its own.
    scripts = pairs.sources["script"].astype(np.uint16) << 8 | pairs.targets["script"]
    for pair in np.flatnonzero(np.bincount(scripts[is_usual]) >= _MIN_GROUP_ROWS):
        deviations[scripts == pair] -= np.median(deviations[is_usual & (scripts == pair)])
    tolerance = max(_MIN_TOLERANCE, _TOLERATED_SPREADS * min(parallel.model.spread, 0.2))
    if parallel.relation.is_rewrite:
        tolerance = max(tolerance, _REWRITE_TOLERANCE)
    return np.where(np.abs(deviations) > tolerance, np.exp(deviations), 1)


def _length_reason(stretch: float) -> str:
    if stretch < 1:
        return f"is cut short: it has about {stretch:.0%} of the length that is usual for its text"
    return f"is overlong: it has about {stretch:.1f} times the length that is usual for its text"


def _breaches(context: CheckContext, split: Split, glossary: Glossary) -> Iterator[pa.Table]:
    source = TextColumn("text", "text", "the text", "text")
    for target in (column for column in text_columns(context, split) if column.role == "reference"):
        for batch in context.batches(f"select row_no, text, {target.name} from {split.view}", split):
            findings = [
                _finding(split, batch[0][index].as_py(), fault, (source, target), ("", ""))
                for index, fault in glossary.breaches(batch[1], batch[2]).items()
            ]
            yield pa.Table.from_pylist(findings, _FINDINGS)


def _far_in_meaning(context: CheckContext, split: Split, parallel: Parallel, is_judged: Array) -> Array:
    """The rows whose two sides the model puts far apart, both outright and for this split, which it may know badly."""
    from corpus_audit.tasks.classifiers.embeddings import row_vectors

    seqs, vectors = row_vectors(context, split.view, [parallel.source.name, parallel.target.name])
    rows = np.asarray(seqs) - (split.position << ROW_BITS)
    rows, cosines = rows[is_judged[rows]], (vectors[:, 0] * vectors[:, 1]).sum(1)[is_judged[rows]]
    if not len(rows):
        return rows
    usual, upper = np.percentile(cosines, [60, 90])
    distant: Array = rows[cosines < min(_MIN_COSINE, usual - _TOLERATED_COSINE_SPREADS * (upper - usual))]
    return distant


def _whole_references(
    context: CheckContext, split: Split, parallel: Parallel, partners: dict[int, int | None], reason: str
) -> Iterator[pa.Table]:
    """Findings that mark the whole reference of these rows, each with its partner row if it has one."""
    columns = parallel.source, parallel.target
    for batch in cells_of(context, split, np.array(list(partners), np.int64), columns[0].name, columns[1].name):
        findings = []
        for row, text, reference in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            finding = _finding(split, row, Fault(reason, "target", 0, len(reference)), columns, (text, reference))
            if (partner := partners[row]) is not None:
                finding["partner"] = (split.position << ROW_BITS) + partner
            findings.append(finding)
        yield pa.Table.from_pylist(findings, _FINDINGS)


def _finding(
    split: Split, row: int, fault: Fault, columns: tuple[TextColumn, TextColumn], cells: tuple[str, str]
) -> dict[str, object]:
    side = 0 if fault.side == "source" else 1
    return {
        "seq": (split.position << ROW_BITS) + row,
        "reason": f"{columns[1].title} {fault.reason}",
        "marked_in": columns[side].marked_in,
        "value": cells[side] if columns[side].marked_in == "value" else None,
        "span_start": fault.start,
        "span_end": fault.end,
        "suggestion": fault.suggestion,
    }
