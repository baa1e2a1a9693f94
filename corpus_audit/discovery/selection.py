"""Choose the tables that make up the data set: the likeliest one, and those of its shape that lie near it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from corpus_audit.discovery import languages, vocabulary
from corpus_audit.discovery.file_names import FileName
from corpus_audit.discovery.folders import folders_with
from corpus_audit.discovery.omissions import NOT_THE_DATA, Omissions
from corpus_audit.discovery.renaming import renamed_like
from corpus_audit.discovery.roles import Given
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.tables import Table
from corpus_audit.sources.listing import format_of, suffix_of
from corpus_audit.sources.split_names import split_order

_COMMON_WORDS = {"data", "dataset", "datasets", "corpus", "files", "arabic", "ar", "ara", "the", "a"}
_DATA_FOLDERS = {"data", "dataset", "datasets", "corpus", "main", "release"}
_FORMATS_BY_PREFERENCE = (".parquet", ".arrow", ".jsonl", ".json", ".conllu", ".conll", ".csv", ".tsv", ".xlsx")


def format_rank(table: Table) -> int:
    """Lower for the formats that lose less."""
    suffix = suffix_of(table.part.patterns[0])
    return _FORMATS_BY_PREFERENCE.index(suffix) if suffix in _FORMATS_BY_PREFERENCE else len(_FORMATS_BY_PREFERENCE)


def _own_name(sampler: Sampler) -> set[str]:
    """The first telling word of the source's name, if it has one."""
    return set([word for word in FileName(sampler.source_name).key if word not in _COMMON_WORDS][:1])


def is_named_for_the_source(table: Table, sampler: Sampler) -> bool:
    """Whether a file has its repo's name. A repo may also hold the data sets that its own was compared with."""
    return bool(_own_name(sampler).intersection(FileName(table.name.path.rpartition("/")[2]).key))


def main_table(tables: Sequence[Table], sampler: Sampler, given: Given) -> Table:
    """The first split's table of the likeliest data set: one with answers, splits and many sentences."""
    splits: dict[object, set[str]] = defaultdict(set)
    for table in tables:
        if table.split:
            splits[table.name.key].add(table.split)
    firsts: dict[object, Table] = {}
    for table in sorted(tables, key=lambda t: (not t.is_opened, split_order(t.split or ""), format_rank(t))):
        firsts.setdefault((table.name.key, bool(table.split)), table)
    if len(firsts) == 1:
        return next(iter(firsts.values()))

    own_name = _own_name(sampler)

    def likelihood(table: Table) -> float:
        text = [column for name in table.roles.of("text") if (column := table.peek.get(name))]
        evidence = [
            (20, any(given.values()) and table.has([name for names in given.values() for name in names])),
            (10, bool(table.roles.of("text"))),
            (2, any(column.is_prose or not column.is_scalar for column in text)),
            (0.7, any(column.is_arabic for column in table.peek.columns.values())),
            (3, table.roles.weight > 0),
            (0.5, table.roles.weight > 1),
            (
                1.5,
                bool(table.part.lines.get("reference") or (table.format != "txt" and format_of(table.part.files[0]))),
            ),
            (-0.3 * len(table.name.folder) - 0.05 * len(table.name.key), True),
            (2, is_named_for_the_source(table, sampler)),
            (2, not table.name.folder or bool((_DATA_FOLDERS | own_name).intersection(table.name.folder))),
            (1.5, "_".join(FileName(sampler.source_name).key) in table.name.folder[1:]),
            (2, bool(table.split)),
            (1, split_order(table.split or "") == 0),
            (1, bool(table.split) and len(splits[table.name.key]) > 1),
            (0.5, table.name.folder[-1:] in (("default",), ("all",))),
            (1.5, bool(vocabulary.LABELLED_WORDS.intersection(table.name.key))),
            (0.5, "full" in table.name.key),
            (-1.5, bool({"tok", "tokenized", "bpe", "lc"}.intersection(table.name.key))),
            (-5, table.name.is_side_file),
            (-3, table.peek.rejected > table.peek.rows),
        ]
        return sum(weight for weight, holds in evidence if holds) + math.log10(1 + sampler.size(table.part))

    return max((table for table in firsts.values() if table.is_opened), key=likelihood)


def tables_with(main: Table, tables: Sequence[Table], omissions: Omissions) -> list[Table]:
    """The tables of the main one's data set, with their columns named as its are."""
    text = main.roles.of("text")
    alike = []
    for table in tables:
        if _is_beside_the_data(table, main):
            omissions.add(table, NOT_THE_DATA)
            continue
        if any(test(table, main) for test in (_is_another_document, _is_another_subtask, _is_another_language_pair)):
            omissions.add_other_set(table)
            continue
        renamed = renamed_like(table, main) if _may_be_renamed(table, main) else table
        if _is_owed(table, main) or (table.peek.rows and renamed.has(text) and _has_the_shape(renamed, main)):
            alike.append(renamed)
        elif table.error:
            omissions.add(table, str(table.error).rstrip("."))
        elif table.split and table.roles.answers and table.name.folder != main.name.folder:
            omissions.add_other_set(table)
        else:
            omissions.add(table, f"the columns are not those of {main.title}")
    folders = folders_with(main, alike)
    for table in alike:
        if table.name.folder not in folders:
            omissions.add_other_set(table)
    return [table for table in alike if table.name.folder in folders]


def _is_beside_the_data(table: Table, main: Table) -> bool:
    """Whether a table is named as results, a word list or the like. `statistics_test.csv` may also be a subject."""
    if not table.name.is_side_file or main.name.is_side_file:
        return False
    is_a_subject = bool(table.split) and table.name.folder == main.name.folder
    return table.name.is_by_product or not is_a_subject


def _is_another_document(table: Table, main: Table) -> bool:
    """Whether two files each hold all their splits, as sheets or lists, and are not two languages or batches."""
    hold_splits = all(each.split and (each.part.sheet or each.part.field) for each in (table, main))
    if not hold_splits or table.part.files == main.part.files:
        return False
    own, other = FileName(table.part.files[0]), FileName(main.part.files[0])
    return own.key != other.key and not own.is_sibling_of(other)


def _is_another_subtask(table: Table, main: Table) -> bool:
    """Whether two names give different letters of a shared task. Numbers may as well count batches of work."""
    own, other = table.name.subtask, main.name.subtask
    return bool(own and other and own != other and own.isalpha() and other.isalpha())


def _is_another_language_pair(table: Table, main: Table) -> bool:
    """Whether the main table's reference is a field, such as `translation.ha`, and this one has other fields there."""
    outer, _, key = "".join(main.roles.of("reference")[:1]).rpartition(".")
    own, others = table.peek.get(outer), main.peek.get(outer)
    has_other_fields = own and others and key not in own.keys and set(own.keys) - set(others.keys)
    return bool(has_other_fields) and not _is_owed(table, main)


def _may_be_renamed(table: Table, main: Table) -> bool:
    """Whether a table is so like the main one, in its name or its columns, that other column names are a slip."""
    if table.part.header or main.part.header or table.name.key == main.name.key or table.name.is_sibling_of(main.name):
        return True
    shared = sum(bool(main.peek.get(name)) for name in table.peek.columns)
    is_alike = len(table.peek.columns) == len(main.peek.columns) and shared >= len(main.peek.columns) - 1
    return table.name.folder == main.name.folder and (is_alike or table.split not in (None, main.split))


def _is_owed(table: Table, main: Table) -> bool:
    """Whether a table is part of the data whatever is wrong with it: by its name it is another split or batch."""
    if table.name.folder != main.name.folder:
        return False
    is_of_the_format = suffix_of(table.part.patterns[0]) == suffix_of(main.part.patterns[0])
    if table.name.key == main.name.key:
        return table.split != main.split or table.name.is_chunk or table is main
    is_numbered = all(word.isdigit() for word in table.name.differing(main.name) | main.name.differing(table.name))
    is_damaged = bool(table.error) and (bool(table.split) or suffix_of(table.name.path) not in (".json", ".txt"))
    is_a_dialect = table.name.is_sibling_of(main.name) and any(
        map(languages.is_dialect, table.name.differing(main.name))
    )
    return is_of_the_format and (
        is_damaged or is_a_dialect or (is_numbered and not (table.part.sheet or table.part.field))
    )


def _has_the_shape(table: Table, main: Table) -> bool:
    """Whether a table with the main one's text also shares most of its columns, or is it without the answers."""
    if (table.format == "txt") != (main.format == "txt"):
        return False
    shared = sum(bool(main.peek.get(name)) for name in table.peek.columns)
    has_the_answers = bool(main.roles.answers) and table.has(main.roles.answers)
    return has_the_answers or shared * 2 > len(table.peek.columns) or (shared > 0 and not table.roles.answers)


def with_a_split_each(tables: Sequence[Table], sampler: Sampler, omissions: Omissions) -> list[Table]:
    """The tables that are in a split. Beside a test file, a larger one with other texts is the training data."""
    named = [table for table in tables if table.split]
    if not named:
        return list(tables)
    has_train = any(split_order(table.split or "") == 0 for table in named)
    unnamed = [table for table in tables if not table.split]
    if unnamed and not has_train and _are_excerpts(named, max(unnamed, key=lambda t: sampler.size(t.part)), sampler):
        omissions.add_files((table.title for table in named), "a small part of a file that is audited")
        return unnamed
    kept = []
    for table in tables:
        if table.split:
            kept.append(table)
        elif not has_train and all(_could_train_for(table, other, sampler) for other in named[:5]):
            kept.append(replace(table, split="train"))
        else:
            omissions.add(table, "the name does not say which split it is")
    return kept


def _could_train_for(table: Table, other: Table, sampler: Sampler) -> bool:
    """Whether a table has the other's answers, is no smaller, and has other texts."""
    if table.error or not table.has(other.roles.answers) or sampler.size(table.part) < 0.9 * sampler.size(other.part):
        return False
    return bool(other.error) or not _share_most_texts(table, other, sampler)


def _are_excerpts(tables: Sequence[Table], whole: Table, sampler: Sampler) -> bool:
    """Whether some tables are taken from one that is more than twice as large as all of them."""
    if len(tables) > 5 or any(table.error for table in [whole, *tables]) or not whole.has(tables[0].roles.answers):
        return False
    is_larger = sampler.size(whole.part) > 2 * sum(sampler.size(table.part) for table in tables)
    return is_larger and all(_share_most_texts(whole, table, sampler) for table in tables)


def _share_most_texts(table: Table, other: Table, sampler: Sampler) -> bool:
    """Whether the smaller of two tables is mostly in the larger."""
    text = other.roles.of("text")
    own, others = (set(sampler.sample(each.part).keys(text)) for each in (table, other))
    return len(own & others) * 2 > min(len(own), len(others))
