"""Files that differ in one part of their name, such as a dialect or a subject, give that part as a column."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import languages, vocabulary
from corpus_audit.discovery.file_names import Word
from corpus_audit.discovery.tables import Table
from corpus_audit.sources.compression import without_compression
from corpus_audit.sources.listing import matching, placeholder_values, suffix_of

_CLASS_WORDS = {"pos", "neg", "neu", "positive", "negative", "neutral", "mixed", "spam", "ham", "fake", "real"}


def with_name_column(tables: Sequence[Table], main: Table) -> list[Table]:
    """The tables, each with the part of its name that tells it from the others of its split under `set`."""
    if len({(table.split, table.name.key) for table in tables}) == len({table.split for table in tables}):
        return list(tables)
    before, differing = _differing_words(tables)
    values = [_value(table, words) for table, words in zip(tables, differing, strict=True)]
    column = _column_name(tables, values, before, main)
    if not column:
        return list(tables)
    return [table.with_settings(set={column: value}) for table, value in zip(tables, values, strict=True)]


def _differing_words(tables: Sequence[Table]) -> tuple[str, list[list[Word]]]:
    """The word before those that differ, and each name's words between its common start and end."""
    keys = [table.name.key for table in tables]
    start = len(os.path.commonprefix(keys))  # noqa: RUF071
    end = len(os.path.commonprefix([key[start:][::-1] for key in keys]))  # noqa: RUF071
    before = keys[0][start - 1] if start else ""
    return before, [table.name.words[start : len(table.name.words) - end] for table in tables]


def _value(table: Table, words: list[Word]) -> str:
    """The words as the name spells them. Where a folder differs, its name is enough."""
    stem = table.name.stem
    return stem[words[0].start : words[-1].end].partition("/")[0] if words else "main"


def _column_name(tables: Sequence[Table], values: list[str], before: str, main: Table) -> str | None:
    """None where the names only count batches or shards."""
    distinct = {value.lower() for value in values}
    if len(distinct) < 2:
        return None
    if languages.are_dialects(distinct):
        name = "dialect"
    elif languages.are_languages(distinct):
        name = "language"
    elif distinct <= _CLASS_WORDS and len(main.peek.columns) == len(main.roles.of("text")):
        name = "label"
    elif all(table.name.is_chunk for table in tables):
        return None
    elif before in vocabulary.RATER or _are_raters(tables, main):
        name = "rater"
    elif all(value.isdigit() for value in distinct):
        name = "fold" if before == "fold" else "part"
    else:
        name = "subset"
    is_taken = any(table.peek.get(name) for table in tables)
    return f"{name}_of_file" if is_taken else name


def _are_raters(tables: Sequence[Table], main: Table) -> bool:
    """Whether two files of a split judge the same texts. Copies agree on every one, as raters hardly do."""
    text, answers = main.roles.of("text"), main.roles.of("label", "score", "spans", "tags")
    seen: dict[tuple[str | None, ...], tuple[Table, tuple[str | None, ...]]] = {}
    shared = differing = rows = 0
    for table in tables:
        if not (answers and table.is_opened and table.has(answers)):
            continue
        for key, answer in zip(table.peek.keys(text), table.peek.keys(answers), strict=False):
            first, first_answer = seen.setdefault((table.split, *key), (table, answer))
            rows += 1
            shared += first is not table
            differing += first is not table and first_answer != answer
    is_doccano = "Comments" in main.peek.columns
    return shared > 0 and (is_doccano or (differing > 0 and shared * 4 >= rows))


def parts_of(tables: Sequence[Table], names: Sequence[str]) -> list[Part]:
    """One split's parts. Files that are read alike make one, with a pattern where one matches just those."""
    alike: dict[str, list[Part]] = defaultdict(list)
    for table in tables:
        is_alone = bool(table.part.lines or table.part.join)
        alike[table.part.model_dump_json(exclude=set() if is_alone else {"files", "set"})].append(table.part)
    parts = []
    for same in alike.values():
        if same[0].lines or same[0].join:
            parts.append(same[0])
        elif same[0].set and (pattern := _pattern(same, names)):
            parts.append(same[0].model_copy(update={"files": [pattern], "set": {}}))
        else:
            by_values: dict[str, list[Part]] = defaultdict(list)
            for part in same:
                by_values[str(part.set)].append(part)
            for group in by_values.values():
                parts.append(group[0].model_copy(update={"files": _globbed([p.files[0] for p in group], names)}))
    return parts


def _pattern(parts: list[Part], names: Sequence[str]) -> str | None:
    """A pattern with the column's name in braces, if it matches just these files and gives each its value."""
    [(column, value)] = parts[0].set.items()
    file = re.sub(r"-\d{5}-of-\d{5}[^/.]*", "-*", parts[0].files[0])
    whole_word = rf"(?<![^\W\d_]){re.escape(value)}(?![^\W_])"
    for candidate in (re.sub(whole_word, "\0", file), file.replace(value, "\0", 1), "\0".join(file.rsplit(value, 1))):
        pattern = candidate.replace("\0", f"{{{column}}}")
        is_exact = len(parts) > 1 and set(matching(pattern, names)) == {part.files[0] for part in parts}
        if is_exact and all(placeholder_values(pattern, part.files[0]) == part.set for part in parts):
            return pattern
    return None


def _globbed(files: list[str], names: Sequence[str]) -> list[str]:
    if len(files) < 3 and not re.search(r"-\d{5}-of-", files[0]):
        return files
    start = re.sub(r"\d+(-of-.*)?$", "", os.path.commonprefix(files))  # noqa: RUF071
    compression = files[0][len(without_compression(files[0])) :]
    pattern = f"{start}*{suffix_of(files[0])}{compression}"
    return [pattern] if matching(pattern, names) == files else files
