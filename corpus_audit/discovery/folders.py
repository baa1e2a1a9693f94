"""Which folders hold parts of one data set, and which hold data sets or versions of their own."""

import re
from collections import defaultdict
from collections.abc import Sequence

from corpus_audit.discovery.languages import is_language
from corpus_audit.discovery.tables import Table

Folder = tuple[str, ...]


def folders_with(main: Table, tables: Sequence[Table]) -> set[Folder]:
    """The folders whose tables belong with the main one. Any other holds a data set, or a version, of its own."""
    by_folder: dict[Folder, list[Table]] = defaultdict(list)
    for table in tables:
        by_folder[table.name.folder].append(table)
    home = main.name.folder
    own_splits = {table.split for table in by_folder[home]} - {None}
    # The Hub converts a repo to CONFIG/SPLIT/0000.parquet.
    if main.split and main.name.path.endswith("/0000.parquet"):
        return {home}
    siblings = [folder for folder in by_folder if _differ_at_one_level(folder, home)]
    by_language = _named_for_languages(siblings, home)
    by_batch = {folder for folder in siblings if main.name.is_chunk and by_folder[folder][0].name.is_chunk}
    found = {home} | by_language | by_batch
    are_one_task = all(_has_the_classes(by_folder[folder][0], main) for folder in siblings)
    if len(found) == 1 and are_one_task and not any(_is_a_version(folder, home) for folder in siblings):
        found.update(siblings)
    for folder, there in by_folder.items():
        splits = {table.split for table in there} - {None}
        is_a_further_split = bool(splits) and not splits & own_splits and len(by_folder) <= 3
        # Any file of plain lines has the shape of any other, so only the folder's name can speak for it.
        is_named_alike = main.format != "txt" or (folder in siblings and _has_a_name_of(there[0], by_folder[home]))
        if is_named_alike and (is_a_further_split or not (splits or own_splits)):
            found.add(folder)
    return found


def _has_a_name_of(table: Table, others: Sequence[Table]) -> bool:
    """Whether another table has this one's file name, numbers aside."""
    names = [re.sub(r"\d+", "", each.name.path.rpartition("/")[2]) for each in (table, *others)]
    return names[0] in names[1:]


def _words(folder: Folder) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", " ".join(folder)))


def _named_for_languages(siblings: Sequence[Folder], home: Folder) -> set[Folder]:
    """The folders that differ from the main one by a language. Beside several known codes, any code is one."""
    for level in reversed(range(len(home))):
        own = {folder: _words(folder) - _words(home) for folder in siblings if folder[level] != home[level]}
        codes = {f for f, words in own.items() if words and all(len(w) in (2, 3) or is_language(w) for w in words)}
        if known := {folder for folder in codes if any(map(is_language, own[folder]))}:
            return codes if len(known) >= min(3, len(codes) / 2) else known
    return set()


def _is_a_version(one: Folder, other: Folder) -> bool:
    """Whether one path is another task or track, or the other with another number or more words, as data_v2 is."""
    own, others = _words(one), _words(other)
    return own <= others or others <= own or bool(own & {"task", "subtask", "track"})


def _differ_at_one_level(one: Folder, other: Folder) -> bool:
    return len(one) == len(other) and sum(a != b for a, b in zip(one, other, strict=True)) == 1


def _has_the_classes(table: Table, main: Table) -> bool:
    """Whether two tables are one task, as subjects or domains are. Class ids do not tell, as any task has 0 and 1."""
    if main.roles.of("choices"):
        return table.has(main.roles.used)
    label = main.roles.of("label")
    own, wanted = (each.peek.get(label[0]) if label else None for each in (table, main))
    return bool(own and wanted and not wanted.numbers and own.share(wanted.values.__contains__) >= 0.9)
