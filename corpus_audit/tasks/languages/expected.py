"""The language and scripts that a column's rows should have."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.text.code_points import Array
from corpus_audit.text.dialects.tags import variety_of
from corpus_audit.text.language_codes import (
    ARABIC,
    UNKNOWN,
    are_close,
    identifiable_languages,
    language_code,
    usual_scripts,
)
from corpus_audit.text.languages import NEVER_ARABIZI, Identified, identify
from corpus_audit.text.scripts import ARABIC_SCRIPT, LATIN_SCRIPT, SCRIPT_CODES, VOCABULARY_SIZE

_SAMPLE_ROWS, _MIN_ROWS = 3000, 5
_MIN_LANGUAGE_SHARE, _MIN_SCRIPT_SHARE, _MIN_ARABIZI_SHARE = 0.8, 0.1, 0.25
_CLEAR_MAJORITY = 0.55


class TextColumn(NamedTuple):
    """A column of a split's view whose language is checked."""

    name: str
    role: str
    title: str
    """What a finding calls it."""
    marked_in: str
    """Where a finding's offsets point: the role's own cell, or a copy in `value`."""


class Expected(NamedTuple):
    """A column's language. All is empty for a column that has none."""

    language: str | None = None
    scripts: list[int] = []
    is_ordered: bool = False
    """The contract names it, so nothing in the delivery excuses another."""
    allows_latin: bool = False
    """Writing the language in Latin letters, as Arabizi does, is part of the data."""
    vocabulary: Array | None = None


def text_columns(context: CheckContext, split: Split, *more_roles: str) -> list[TextColumn]:
    """The columns of the split's texts and references, and of these further roles."""
    roles, columns = context.contract.roles(), []
    for role in filter(split.has, ("text", "reference", *more_roles)):
        for index, name in enumerate(roles[role]):
            if len(roles[role]) == 1:
                columns.append(TextColumn(role, role, f"the {role}", role))
            else:
                columns.append(TextColumn(f"{role}_{index}", role, f"the column '{name}'", "value"))
    return columns


def expected_of(context: CheckContext, split: Split, column: TextColumn) -> Expected:
    """The contract's language for a column, else the one that the first split with such texts mostly has."""
    ordered = next((tag for role, tag in context.contract.languages.items() if role == column.role), None)
    for first in list(context.splits.values())[: split.position + 1]:
        if len(sample_texts(context, first, column.name)):
            make = partial(_expected, context, first, column, ordered)
            return context.memoize(f"language of {column.name} in {first.name}", make)
    return Expected()


def sample_texts(context: CheckContext, split: Split, column: str) -> pa.Array:
    """The filled cells of a column in some thousands of rows, from all over the split."""
    step = split.record.rows // _SAMPLE_ROWS + 1
    sql = f"select {column} from (from {split.view} where hash(row_no) % {step} = 0) where not blank({column})"
    return context.memoize(
        f"sample of {column} in {split.name}", lambda: context.database.sql(sql).to_arrow_table()[0].combine_chunks()
    )


def main_language(found: Identified, share: float = _MIN_LANGUAGE_SHARE) -> str | None:
    """The language of at least this share of the texts that can be judged, if there is one."""
    languages = np.where(found.is_arabizi, ARABIC, found.languages)
    if has_arabizi(found):
        languages[(found.scripts == LATIN_SCRIPT) & ~np.isin(languages, NEVER_ARABIZI)] = ARABIC
    languages = languages[found.is_long_enough]
    counts = Counter(languages[languages != UNKNOWN].tolist())
    if counts.total() < _MIN_ROWS:
        return None
    language = counts.most_common(1)[0][0]
    own = sum(count for other, count in counts.items() if are_close(language, other))
    # The identifier is unsure of many short texts in a language that it knows, and of most in one that it does not.
    return language if own >= share * counts.total() and own >= len(languages) / 2 else None


def has_arabizi(found: Identified) -> bool:
    """Whether so many texts in Latin letters are plainly Arabizi that those in no major language must be too."""
    latin = found.is_arabizi[(found.scripts == LATIN_SCRIPT) & found.is_long_enough]
    return bool(latin.sum() > _MIN_ARABIZI_SHARE * len(latin))


def script_numbers(tag: str) -> list[int]:
    """The places in SCRIPTS of the scripts that a language tag implies."""
    usual = usual_scripts(tag)
    return [index for index, names in enumerate(SCRIPT_CODES.items()) if set(names) & set(usual)]


def _is_tagged_as_arabic(context: CheckContext, split: Split, found: Identified) -> bool:
    """Whether half of a column is Arabic under tags that name its dialects, which is as good as an order for Arabic."""
    if not split.has("dialect") or (found.languages == ARABIC).mean() < 0.5:
        return False
    tags = sample_texts(context, split, "dialect").value_counts().to_pylist()
    named = sum(tag["counts"] for tag in tags if variety_of(tag["values"]))
    return bool(named > _MIN_LANGUAGE_SHARE * sum(tag["counts"] for tag in tags))


def _spoilt_language(context: CheckContext, split: Split, column: TextColumn, found: Identified) -> str | None:
    """The language of a clear majority, where the rest is a known fault and no mixture that someone would order.

    Those faults are other languages in Arabic letters among Arabic, and pairs whose sides are swapped.
    """
    if not (language := main_language(found, _CLEAR_MAJORITY)):
        return None
    if language == ARABIC and (found.scripts[found.is_long_enough] == ARABIC_SCRIPT).mean() >= _MIN_LANGUAGE_SHARE:
        return language
    others = [each for each in text_columns(context, split) if each.role != column.role]
    if len(others) != 1:
        return None
    opposite = main_language(identify(sample_texts(context, split, others[0].name)), _CLEAR_MAJORITY)
    if not opposite or are_close(language, opposite):
        return None
    known = found.languages[found.is_long_enough & (found.languages != UNKNOWN)]
    return language if np.isin(known, [language, opposite]).mean() >= _MIN_LANGUAGE_SHARE else None


def _expected(context: CheckContext, split: Split, column: TextColumn, ordered: str | None) -> Expected:
    found = identify(sample_texts(context, split, column.name))
    language = language_code(ordered) if ordered else main_language(found)
    if not language and _is_tagged_as_arabic(context, split, found):
        language = ARABIC
    language = language or _spoilt_language(context, split, column, found)
    if not language:
        return Expected()
    is_own = np.isin(found.languages, [other for other in set(found.languages.tolist()) if are_close(language, other)])
    seen = found.scripts[is_own]
    if language not in identifiable_languages():
        seen = seen[:0]
    scripts = {int(script) for script in set(seen) if (seen == script).mean() >= _MIN_SCRIPT_SHARE}
    if ordered or language in (ARABIC, "ja", "ko"):
        scripts |= set(script_numbers(ordered or language))
    vocabulary = np.zeros(VOCABULARY_SIZE, bool)
    vocabulary[found.letters.word_slots[is_own.repeat(found.letters.words)]] = True
    latin_share = (found.scripts[found.scripts >= 0] == LATIN_SCRIPT).sum() / max((found.scripts >= 0).sum(), 1)
    allows_latin = LATIN_SCRIPT not in scripts and latin_share >= _MIN_SCRIPT_SHARE
    return Expected(language, sorted(scripts), bool(ordered), bool(allows_latin), vocabulary)
