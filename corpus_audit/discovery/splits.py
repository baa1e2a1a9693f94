"""Sort a delivery's tables into splits, by the card, by their names or by a split column."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.files import Unit, is_lines, line_units, split_of, table_files, units_of
from corpus_audit.discovery.roles import text_columns
from corpus_audit.discovery.samples import Sampler
from corpus_audit.errors import UnreadableError, listed
from corpus_audit.sources.card import config_files
from corpus_audit.sources.listing import format_of, is_data, matching, suffix_of
from corpus_audit.sources.split_names import split_in, split_order
from corpus_audit.store.records import CardConfig

_SAMPLED_OF_A_KIND = 3
_MAX_SPLITS = 20


def find_splits(sampler: Sampler, config: CardConfig, notes: list[str]) -> dict[str, list[Unit]]:
    units = list(_units(sampler, config, notes))
    if not any(unit.sample and unit.sample.columns for unit in units):
        raise UnreadableError(
            f"No rows were found. The files there are: {listed(sampler.listing.names)}. Deliver CSV, TSV, JSON Lines, "
            "JSON, Parquet, a workbook or lines of text. A loading script is never run."
        )
    if any(unit.split for unit in units):
        notes += [f"Left out {unit.name}: its name does not say which split it is." for unit in units if not unit.split]
        units = [unit for unit in units if unit.split]
    units = _like_the_first(units, notes)
    if len({unit.split for unit in units}) == 1:
        units = _by_split_column(units, sampler, notes)
    splits: dict[str, list[Unit]] = defaultdict(list)
    for unit in sorted(units, key=lambda unit: split_order(unit.split or "train")):
        splits[unit.split or "train"].append(unit)
    return splits


def parts_of(units: Sequence[Unit], names: Sequence[str]) -> list[Part]:
    """Files that are read alike make one part, with a glob where one matches just those."""
    alike: dict[str, list[Part]] = defaultdict(list)
    for unit in units:
        alike[unit.part.model_dump_json(exclude={"files"})].append(unit.part)
    parts = []
    for same in alike.values():
        files = [name for part in same for name in part.files]
        parts.append(same[0].model_copy(update={"files": _globbed(files, names)}) if files else same[0])
    return parts


def _globbed(files: list[str], names: Sequence[str]) -> list[str]:
    if len(files) < 3 and not re.search(r"-\d{5}-of-", files[0]):
        return files
    start = re.sub(r"\d+(-of-.*)?$", "", os.path.commonprefix(files))  # noqa: RUF071
    pattern = f"{start}*{suffix_of(files[0])}{'.gz' * files[0].endswith('.gz')}"
    return [pattern] if matching(pattern, names) == files else files


def _units(sampler: Sampler, config: CardConfig, notes: list[str]) -> Iterator[Unit]:
    names = [name for name in sampler.listing.names if name.startswith(config.folder)]
    splits: list[tuple[str, str | None]]
    if by_card := config_files(config, names):
        if empty := [split for split, files in by_card.items() if not files]:
            notes.append(f"The card's patterns for {listed(empty)} match no file of the delivery.")
        splits = [(name, split) for split, files in by_card.items() for name in files]
    else:
        tables, twins = table_files(names)
        notes += [f"Left out {name}: it looks like {taken} in another format." for name, taken in twins.items()]
        splits = [(name, split_of(name)) for name in tables]
        # Plain text beside tables is taken for notes, unless its name speaks of a split and theirs do not.
        real_tables = [(name, split) for name, split in splits if suffix_of(name) != ".txt"]
        if not any(split for _, split in real_tables):
            candidates = [name for name in names if name not in twins and (split_of(name) or not real_tables)]
            lines = [name for name in candidates if is_lines(name, sampler)]
            yield from line_units(lines, sampler)
            splits = [(name, split) for name, split in splits if name not in lines]
        if unknown := [name for name in names if is_data(name) and not format_of(name)]:
            notes.append(f"Left out {listed(unknown, 5)}: no reader takes that format.")
    any_named = any(split for _, split in splits)
    seen: Counter[tuple[str, str | None]] = Counter()
    for name, split in splits:
        seen[kind := (re.sub(r"\d+", "", name), split)] += 1
        is_workbook = format_of(name) == "xlsx"
        if not is_workbook and (seen[kind] > _SAMPLED_OF_A_KIND or (any_named and not split)):
            yield Unit(Part(files=[name]), split, None)
            continue
        try:
            yield from units_of(name, split, sampler)
        except UnreadableError as error:
            if split or len(splits) == 1 or not (any_named or suffix_of(name) in (".txt", ".json")):
                raise
            notes.append(f"Left out {name}: {error}")


def _like_the_first(units: list[Unit], notes: list[str]) -> list[Unit]:
    """Without the tables that lack the main one's text, such as a list of labels. A split's only table stays."""

    def weight(unit: Unit) -> tuple[int, bool, int]:
        assert unit.sample
        text = text_columns(unit.sample)[0]
        is_known = bool(text) and vocabulary.plain(text[0]) in vocabulary.ALL
        return -split_order(unit.split or ""), is_known, unit.sample.rows

    main = max((unit for unit in units if unit.sample and unit.sample.columns), key=weight, default=None)
    if not (main and main.sample and (text := text_columns(main.sample)[0])):
        return units
    fitting = {unit for unit in units if not unit.sample or all(map(unit.sample.get, text))}
    covered = {unit.split for unit in fitting}
    kept = []
    for unit in units:
        if unit.split in covered and unit not in fitting:
            notes.append(f"Left out {unit.name}: it has no column '{text[0]}'.")
        else:
            kept.append(unit)
    return kept


def _by_split_column(units: list[Unit], sampler: Sampler, notes: list[str]) -> list[Unit]:
    samples = [unit.sample for unit in units if unit.sample]
    for column in samples[0].named(vocabulary.SPLIT):
        if not (all(sample.get(column.name) for sample in samples) and any(map(split_in, set(column.filled)))):
            continue
        spellings: dict[str, list[str]] = defaultdict(list)
        for value in dict.fromkeys(value for unit in units for value in sampler.values(unit.part, column.name)):
            word = value.strip().lower()
            spellings[(word.isalpha() and split_in(word)) or word or "unassigned"].append(value)
        if 1 < len(spellings) <= _MAX_SPLITS:
            notes.append(f"The column '{column.name}' tells the splits apart.")
            return [
                replace(
                    unit,
                    split=split,
                    part=unit.part.model_copy(update={"where": {column.name: values}}),
                    sample=unit.sample and unit.sample.where(column.name, values),
                )
                for split, values in spellings.items()
                for unit in units
            ]
    return units
