"""Find a delivery's data set and sort it into splits: by the card, by the files' names or by a split column."""

from collections import defaultdict
from dataclasses import replace

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.file_names import FileName, is_paperwork, is_worth_opening, splits_by_name
from corpus_audit.discovery.joins import with_answers_joined
from corpus_audit.discovery.line_files import aligned
from corpus_audit.discovery.name_columns import with_name_column
from corpus_audit.discovery.omissions import NOT_THE_DATA, Omissions
from corpus_audit.discovery.refusals import refuse_a_guess, refuse_a_word_list, tables_with_rows
from corpus_audit.discovery.renaming import renamed_like
from corpus_audit.discovery.roles import Given
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.selection import main_table, tables_with, with_a_split_each
from corpus_audit.discovery.tables import Table, open_tables
from corpus_audit.discovery.variants import without_variants
from corpus_audit.errors import listed
from corpus_audit.sources.card import config_files, reading_options
from corpus_audit.sources.listing import format_of
from corpus_audit.sources.split_names import split_in, split_order
from corpus_audit.store.records import CardConfig

_MAX_SPLITS = 20


def find_splits(sampler: Sampler, config: CardConfig, given: Given, notes: list[str]) -> dict[str, list[Table]]:
    """The tables of each split, in the order train, development, test. What is left out is named in the notes."""
    names = [name for name in sampler.listing.names if name.startswith(config.folder)]
    if config.patterns:
        tables = _by_the_card(names, sampler, config, given, notes)
    else:
        tables = _by_name(names, sampler, config, given, notes)
    if failed := next((table for table in tables if table.error), None):
        assert failed.error
        raise failed.error
    for table in tables:
        for old, new in table.part.rename.items():
            notes.append(f"{table.title} has '{old}' where the other files have '{new}'. It is read as that column.")
    if len({table.split for table in tables}) == 1:
        tables = _by_split_column(tables, sampler, notes)
    splits: dict[str, list[Table]] = defaultdict(list)
    for table in sorted(tables, key=lambda table: split_order(table.split or "train")):
        splits[table.split or "train"].append(table)
    return splits


def _by_the_card(names: list[str], sampler: Sampler, config: CardConfig, given: Given, notes: list[str]) -> list[Table]:
    by_card = config_files(config, names)
    if empty := [split for split, files in by_card.items() if not files]:
        notes.append(f"The card's patterns for {listed(empty)} match no file of the delivery.")
    files = [(name, split) for split, files in by_card.items() for name in files]
    tables = open_tables(files, sampler, {name: reading_options(config, name) for name, _ in files})
    main = main_table(tables_with_rows(tables, names), sampler, given)
    tables = [renamed_like(table, main) for table in tables]
    # A workbook's other sheets, such as its instructions, are not the card's rows.
    text = main.roles.of("text")
    covered = {table.part.files[0] for table in tables if table.has(text)}
    notes += [f"Left out {t.title}: it has no text." for t in tables if not t.has(text) and t.part.files[0] in covered]
    return [table for table in tables if table.has(text) or table.part.files[0] not in covered]


def _by_name(names: list[str], sampler: Sampler, config: CardConfig, given: Given, notes: list[str]) -> list[Table]:
    omissions = Omissions()
    # A repo may hold hundreds of predictions, which need not be opened to be left out.
    by_products = dict.fromkeys(name for name in names if is_worth_opening(name) and FileName(name).is_by_product)
    if any(is_worth_opening(name) and name not in by_products for name in names):
        omissions.add_files(by_products, NOT_THE_DATA)
        names = [name for name in names if name not in by_products]
    candidates = list(filter(is_worth_opening, names))
    splits = splits_by_name(candidates)
    # Beside splits in a known format, a file of no known format and no split is not opened.
    if any(split and format_of(name) for name, split in splits.items()):
        candidates = [name for name in candidates if splits[name] or format_of(name)]
    settings = {name: reading_options(config, name) for name in candidates} if config.options else None
    opened = open_tables([(name, splits[name]) for name in candidates], sampler, settings)
    opened = with_answers_joined(aligned(opened, sampler), sampler)
    main = main_table(tables_with_rows(opened, names), sampler, given)
    refuse_a_word_list(main, opened)
    tables = tables_with(main, opened, omissions)
    tables = with_a_split_each(tables, sampler, omissions)
    tables = without_variants(tables, main, sampler, omissions)
    tables = with_name_column(tables, main)
    refuse_a_guess(main, tables, opened, names, sampler)
    seen = {name for table in opened for name in table.part.patterns}
    unread = [name for name in names if name not in seen and not is_paperwork(name)]
    omissions.add_files((name for name in unread if name in candidates), "not part of the tables that were found")
    omissions.add_files((name for name in unread if name not in candidates), "no known format of rows")
    notes += omissions.notes(main)
    return tables


def _by_split_column(tables: list[Table], sampler: Sampler, notes: list[str]) -> list[Table]:
    for column in tables[0].peek.named(vocabulary.SPLIT):
        if not (all(table.has([column.name]) for table in tables) and any(map(split_in, column.values))):
            continue
        spellings: dict[str, list[str]] = defaultdict(list)
        for value in dict.fromkeys(value for table in tables for value in sampler.values(table.part, column.name)):
            word = value.strip().lower()
            spellings[(word.isalpha() and split_in(word)) or word or "unassigned"].append(value)
        if 1 < len(spellings) <= _MAX_SPLITS:
            notes.append(f"The column '{column.name}' tells the splits apart.")
            return [
                replace(table.with_settings(where={column.name: values}), split=split)
                for split, values in spellings.items()
                for table in tables
            ]
    return tables
