"""A contract for a delivery that has none."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpus_audit.contract.loading import make_contract
from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.schema import Contract
from corpus_audit.discovery.roles import Roles
from corpus_audit.discovery.samples import Sample, Sampler, joined
from corpus_audit.discovery.splits import find_splits, parts_of
from corpus_audit.engine.registry import review
from corpus_audit.errors import ContractError, UnreadableError, listed
from corpus_audit.progress import progress
from corpus_audit.readers.shaping import NO_CLASS
from corpus_audit.sources.pinning import card_of, open_source
from corpus_audit.store.database import connect
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Card, CardConfig


def infer_contract(
    location: str,
    store: Store,
    config: str | None = None,
    columns: Mapping[str, Any] | None = None,
    files: Mapping[str, str] | None = None,
) -> Contract:
    """`columns` gives roles, and `files` splits, that are not to be inferred. Each choice made is in the notes."""
    progress.info("Looking at the files")
    listing = open_source(location, store)
    card, notes = card_of(listing) or Card(), list[str]()
    config = _config(card, config, notes)
    layout = CardConfig(patterns={split: [file] for split, file in files.items()}) if files else card.config(config)
    with connect(store.scratch) as database:
        splits = find_splits(Sampler(listing, database, store.scratch), layout, notes)
    samples = {name: joined([unit.sample for unit in units if unit.sample]) for name, units in splits.items()}
    with_rows = [sample for sample in samples.values() if sample.rows] or list(samples.values())
    roles = Roles(with_rows, columns or {}, layout.class_names)
    if not roles.columns["text"]:
        raise UnreadableError(
            f"No column looks like text. The columns are: {listed(with_rows[0].columns, 60)}. "
            "Name one with --column text=NAME."
        )
    parts = {}
    for name, units in splits.items():
        settings: dict[str, Any] = {"unnest": roles.unnest} if roles.unnest else {}
        if samples[name] is not with_rows[0] and (withheld := _withheld(roles, with_rows[0], samples[name])):
            notes.append(f"The split '{name}' has no answers in '{withheld}', so it is taken as blind.")
            settings["blind"] = True
        parts[name] = [part.model_dump(exclude_defaults=True) | settings for part in parts_of(units, listing.names)]
    single = {
        role: names if role in ("id", "text", "reference") else names[-1] for role, names in roles.columns.items()
    }
    contract = {
        "name": _name(location, config),
        "source": location,
        "config": config,
        "splits": parts,
        "columns": single,
        "labels": roles.labels,
        "spans": roles.spans,
        "checks": roles.checks,
        "notes": _few(notes) + roles.notes,
    }
    return make_contract({key: value for key, value in contract.items() if value}, Path.cwd(), review, "--column")


def _config(card: Card, chosen: str | None, notes: list[str]) -> str | None:
    if chosen and chosen not in card.configs:
        raise ContractError(
            f"--config: the card has no config '{chosen}'. Its configs are: {listed(card.configs, 60)}."
        )
    if len(card.configs) < 2:
        return None
    chosen = chosen or card.default
    others = listed(name for name in card.configs if name != chosen)
    notes.append(f"Audited the config '{chosen}'. The card also has {others}. Choose one with --config NAME.")
    return chosen


def _name(location: str, config: str | None) -> str:
    """A path's name has a tag, so that two folders called data do not share a history."""
    repo = hub_repo(location)
    stem = re.sub(r"(\.\w{1,7})?(\.gz)?$", "", Path(location).name)[:30] or "data"
    name = repo.repo if repo else f"{stem}-{digest(location)[:6]}"
    return f"{name}/{config}"[:200] if config else name


def _withheld(roles: Roles, first: Sample, sample: Sample) -> str | None:
    """A column of answers that a later split lacks, leaves blank, or fills with -1."""
    answers = [*roles.columns.get("label", []), *roles.columns.get("reference", [])[:1]]
    for name in answers + ([roles.spans["column"]] if roles.spans else []):
        column, known = sample.get(name), first.get(name)
        placeholders = {NO_CLASS} - set(known.filled if known and not roles.labels else [])
        if sample.rows and (not column or set(column.filled) <= placeholders):
            return name
    return None


def _few(notes: list[str], most: int = 30) -> list[str]:
    return notes if len(notes) <= most else [*notes[:most], f"And {len(notes) - most:,} more like these."]
