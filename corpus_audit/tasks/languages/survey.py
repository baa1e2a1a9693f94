"""One pass over a split: how many rows each language and script has, and which rows are in the wrong one."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.languages.expected import Expected, TextColumn, expected_of, text_columns
from corpus_audit.text.code_points import Array
from corpus_audit.text.language_codes import ARABIC, UNKNOWN, are_close, identifiable_languages
from corpus_audit.text.languages import NEVER_ARABIZI, Identified, identified_despite, identify
from corpus_audit.text.scripts import ARABIC_SCRIPT, FIRST_UNSPACED, LATIN_SCRIPT, SCRIPTS

_MIN_OWN_SCRIPT_SHARE, _MIN_OWN_LETTERS, _MAX_FAMILIAR_SHARE = 0.2, 5, 0.5
_MIN_PLAIN_WORDS, _MIN_WORDS_IN_ONE_SCRIPT = 2, 5
_MIN_SWITCHED_LETTERS = 3
_FOREIGN = pa.schema({"seq": "int64", "column_name": "string", "language": "string", "script": "int64"})


class Survey(NamedTuple):
    counts: Counter[tuple[str, str | None]]
    """The rows of the references, or else the texts, by the name and slice of a figure."""
    foreign: pa.Table
    """The `seq`, `column_name`, `language` and `script` of each cell that is not in its column's language."""
    expected: dict[TextColumn, Expected]


def survey(context: CheckContext, split: Split) -> Survey:
    """The languages of a split, worked out once for the check and its figures."""
    return context.memoize(f"languages of {split.name}", partial(_survey, context, split))


def _survey(context: CheckContext, split: Split) -> Survey:
    # A system's output is no one's order, unless the contract gives it a language.
    columns = text_columns(context, split, *({"output"} & set(context.contract.languages)))
    expected = {column: expected_of(context, split, column) for column in columns}
    if not expected:
        return Survey(Counter(), _FOREIGN.empty_table(), expected)
    counted = next((column for column in expected if column.role == "reference"), next(iter(expected)))
    read = [column for column in expected if column == counted or expected[column].language]
    counts: Counter[tuple[str, str | None]] = Counter()
    foreign = [_FOREIGN.empty_table()]

    def look(batch: pa.RecordBatch) -> list[tuple[TextColumn, Identified, pa.Table]]:
        return [(column, *_look_at(batch, column.name, expected[column])) for column in read]

    sql = f"select seq, {', '.join(column.name for column in read)} from {split.view}"
    for by_column in context.map_batches(look, sql, split):
        for column, found, rows in by_column:
            foreign.append(rows)
            if column == counted:
                counts.update(_counts(found, expected[column]))
    return Survey(counts, pa.concat_tables(foreign), expected)


def _look_at(batch: pa.RecordBatch, column: str, expected: Expected) -> tuple[Identified, pa.Table]:
    found = identify(batch[column], expected.language, expected.vocabulary)
    rows = _foreign_rows(batch[column], found, expected)
    cells = [batch["seq"].take(rows), [column] * len(rows), found.languages[rows].tolist(), found.scripts[rows]]
    return found, pa.table(cells, schema=_FOREIGN)


def _foreign_rows(texts: pa.Array, found: Identified, expected: Expected) -> Array:
    """The rows that are plainly in another script, or in another language of the same script."""
    if not (language := expected.language) or not expected.scripts:
        return np.zeros(0, np.int64)
    letters = found.letters
    own_letters = letters.by_script[:, expected.scripts].sum(1)
    # Latin letters stray into every language, in names. A few words of another script are code-switching.
    in_other_script = found.is_long_enough & (own_letters < _MIN_OWN_SCRIPT_SHARE * letters.by_script.sum(1))
    if LATIN_SCRIPT not in expected.scripts:
        in_other_script &= own_letters < (2 if max(expected.scripts) >= FIRST_UNSPACED else _MIN_OWN_LETTERS)
    # A name or a title keeps its own letters in any language. A long one that reads as English is a headline.
    is_major = np.isin(found.languages, NEVER_ARABIZI)
    is_long = letters.words >= _MIN_WORDS_IN_ONE_SCRIPT
    is_latin = found.scripts == LATIN_SCRIPT
    in_other_script &= ~is_latin | (letters.plain_words >= _MIN_PLAIN_WORDS) | (is_major & is_long)
    in_other_script &= (own_letters == 0) | is_long | (found.scripts >= FIRST_UNSPACED)
    if expected.allows_latin:
        in_other_script &= ~is_latin | is_major

    rows = np.flatnonzero(np.isin(found.scripts, expected.scripts) & ~np.isin(found.languages, [language, UNKNOWN]))
    if language not in identifiable_languages():
        rows = rows[:0]
    elif language != ARABIC:
        # Within one script, a row must be long, have few of the column's words, and resist a hint to the identifier.
        is_strange = letters.familiar_words <= _MAX_FAMILIAR_SHARE * letters.words
        rows = rows[(is_strange & is_long & (letters.plain_words >= letters.words / 2))[rows]]
        despite = identified_despite(texts.take(rows), language)
        rows = rows[np.array([other != UNKNOWN and not are_close(language, other) for other in despite], bool)]
    return np.union1d(np.flatnonzero(in_other_script), rows)


def _counts(found: Identified, expected: Expected) -> dict[tuple[str, str | None], int]:
    counts: dict[tuple[str, str | None], int] = {}
    has_letters = found.scripts >= 0
    for each in pa.array(found.languages[has_letters]).value_counts().to_pylist():
        counts["language_rows", each["values"]] = each["counts"]
    for script, rows in enumerate(np.bincount(found.scripts[has_letters]).tolist()):
        if rows:
            counts["script_rows", SCRIPTS[script]] = rows
    if expected.language == ARABIC:
        in_both = found.letters.by_script[:, [ARABIC_SCRIPT, LATIN_SCRIPT]].min(1) >= _MIN_SWITCHED_LETTERS
        counts["arabizi_rows", None] = int(found.is_arabizi.sum())
        counts["code_switched_rows", None] = int(in_both.sum())
    return counts
