"""A contract for a delivery that has none."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corpus_audit.contract.columns import Columns
from corpus_audit.contract.loading import make_contract
from corpus_audit.contract.locations import hub_repo, short_name, viewer_config
from corpus_audit.contract.schema import Contract
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.blind import with_blind_marked
from corpus_audit.discovery.doubts import refuse_doubtful_roles
from corpus_audit.discovery.identity import Checks, identify
from corpus_audit.discovery.name_columns import parts_of
from corpus_audit.discovery.proposals import Weight
from corpus_audit.discovery.roles import Given, Roles, infer_roles
from corpus_audit.discovery.samples import Sample, joined
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.splits import find_splits
from corpus_audit.discovery.tables import Table
from corpus_audit.engine.validation import review
from corpus_audit.errors import ContractError, UnreadableError, close_match, listed, nearest
from corpus_audit.progress import progress
from corpus_audit.sources.listing import Listing
from corpus_audit.sources.pinning import card_of, open_source
from corpus_audit.store.database import connect
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Card, CardConfig

_ROLES_OF_SEVERAL_COLUMNS = ("id", "text", "reference", "choices", "votes", "ignore")
_TREEBANK_COLUMNS = ("lemmas", "xpos", "feats", "heads", "deprels", "deps", "misc")
_MAX_FULLY_SAMPLED = 8
_MAX_PEEKED = 100
_MAX_NOTES = 30
_UNNESTED_ROWS = 1_000


def infer_contract(
    location: str,
    store: Store,
    config: str | None = None,
    columns: Mapping[str, Any] | None = None,
    files: Mapping[str, str] | None = None,
) -> Contract:
    """`columns` gives roles, and `files` splits, that are not to be inferred. Each choice made is in the notes."""
    progress.info("Looking at the files")
    given = _given(columns or {})
    listing = open_source(location, store)
    card, notes = card_of(listing) or Card(), list[str]()
    config, layout = _config(card, config or viewer_config(location), listing, notes)
    if files:
        layout = CardConfig(patterns={split: [file] for split, file in files.items()})
    with connect(store.scratch) as database:
        sampler = Sampler(listing, short_name(location).rpartition("/")[2], database, store.scratch)
        splits = find_splits(sampler, layout, given, notes)
        samples = {name: _sample(tables, sampler) for name, tables in splits.items()}
    roles = _roles(_with_rows(samples), given, layout)
    if roles.unnest:
        splits = {name: [_unnested(table, roles) for table in tables] for name, tables in splits.items()}
        samples = {name: sample.head(_UNNESTED_ROWS).unnested(roles.unnest) for name, sample in samples.items()}
    else:
        refuse_doubtful_roles(roles, _with_rows(samples)[0])
    splits = with_blind_marked(splits, samples, roles, layout, notes)
    with_rows = _with_rows(samples)
    from_names = list(next(iter(splits.values()))[0].part.set)
    checks = identify(roles, with_rows, from_names)
    contract = {
        "name": _name(location, config),
        "source": location,
        "config": config if config in card.configs else None,
        "splits": {
            name: [part.model_dump(exclude_defaults=True) for part in parts_of(tables, listing.names)]
            for name, tables in splits.items()
        },
        **_column_settings(roles, with_rows[0], layout, checks),
        "notes": _few(notes) + roles.notes,
    }
    return make_contract({key: value for key, value in contract.items() if value}, Path.cwd(), review, "--column")


def _given(columns: Mapping[str, Any]) -> Given:
    known = [*Columns.model_fields, "spans"]
    for role in columns:
        if role not in known:
            raise ContractError(f"--column: there is no role '{role}'. {nearest(role, known)}")
    if "text" in columns and not columns["text"]:
        raise ContractError("--column text=: every data set has a text. Name its column.")
    return {role: [names] if names and isinstance(names, str) else list(names or []) for role, names in columns.items()}


def _config(card: Card, chosen: str | None, listing: Listing, notes: list[str]) -> tuple[str | None, CardConfig]:
    """The config that is audited, and its layout. With no card, a folder or the start of a name chooses the files."""
    if chosen and not card.configs:
        for start in (f"{chosen.rstrip('/')}/", chosen):
            if any(name.startswith(start) for name in listing.names):
                return chosen.rstrip("/"), CardConfig(folder=start)
        tops = dict.fromkeys(name.partition("/")[0] for name in listing.names)
        raise ContractError(f"--config: there is no config or folder '{chosen}'. Choose from: {listed(tops, 60)}.")
    if chosen and chosen not in card.configs:
        raise ContractError(
            f"--config: the card has no config '{chosen}'. Its configs are: {listed(card.configs, 60)}."
        )
    if len(card.configs) < 2:
        return None, card.config(None)
    chosen = chosen or card.default
    others = listed(name for name in card.configs if name != chosen)
    notes.append(f"Audited the config '{chosen}'. The card also has {others}. Choose one with --config NAME.")
    layout = card.config(chosen)
    # A card that only counts each config's rows leaves the files to be found in the folder of that name.
    if not (layout.patterns or layout.folder) and any(name.startswith(f"{chosen}/") for name in listing.names):
        layout = layout.model_copy(update={"folder": f"{chosen}/"})
    return chosen, layout


def _sample(tables: Sequence[Table], sampler: Sampler) -> Sample:
    """The rows by which a split is judged: many of a few files, or a few of many."""
    opened = [table for table in tables if table.is_opened][:_MAX_PEEKED]
    samples = []
    for table in opened:
        plain = table.part.model_copy(update={"set": {}, "where": {}})
        sample = sampler.sample(plain) if len(opened) <= _MAX_FULLY_SAMPLED else table.peek
        for column, values in table.part.where.items():
            sample = sample.where(column, values)
        samples.append(sample.with_values(table.part.set))
    return joined(samples)


def _with_rows(samples: Mapping[str, Sample]) -> list[Sample]:
    """The samples of the splits that have rows; all of them if none has."""
    return [sample for sample in samples.values() if sample.rows] or list(samples.values())


def _unnested(table: Table, roles: Roles) -> Table:
    return table.with_settings(unnest=[name for name in roles.unnest if table.has([name])])


def _roles(samples: Sequence[Sample], given: Given, layout: CardConfig) -> Roles:
    """The first split's roles. Answers that only a later split has are owed by the first too."""
    columns = list(dict.fromkeys(name for sample in samples for name in sample.columns))
    for role, names in given.items():
        for name in names:
            if not any(sample.get(name) or sample.get(name.partition(".")[0]) for sample in samples):
                close = close_match(name, columns)
                hint = f" Did you mean '{close}'?" if close else ""
                raise ContractError(
                    f"--column {role}={name}: there is no such column.{hint} The columns are: {listed(columns, 60)}."
                )
    roles = infer_roles(samples[0], given, layout.class_names)
    for sample in samples[1:]:
        if roles.weight < Weight.NAMED and any(not samples[0].get(c.name) for c in sample.columns.values()):
            later = infer_roles(sample, given, layout.class_names)
            is_weightier = later.weight > roles.weight and (later.weight > Weight.GUESSED or roles.of("text"))
            if is_weightier and all(map(samples[0].get, later.of("text"))):
                roles = later
    if not roles.of("text"):
        raise UnreadableError(
            f"No column looks like text. The columns are: {listed(samples[0].columns, 60)}. "
            "Name one with --column text=NAME."
        )
    # Tokens are the text only where the sentence is not there as it was written.
    has_written_text = all((c := sample.get("text")) and c.is_scalar and c.filled_share == 1 for sample in samples)
    if (
        has_written_text
        and roles.of("text") == roles.of("tokens")
        and "text" not in given
        and not roles.is_used("text")
    ):
        roles.columns["text"] = [column.name for column in samples[0].named(["text"])]
    return roles


def _column_settings(roles: Roles, sample: Sample, layout: CardConfig, checks: Checks) -> dict[str, Any]:
    """The contract's keys that follow from the roles."""
    metadata = [*vocabulary.METADATA, *(_TREEBANK_COLUMNS if sample.get("deprels") else ())]
    roles.assign("ignore", [column.name for column in sample.named(metadata) if not roles.is_used(column.name)])
    columns = {
        role: names if role in _ROLES_OF_SEVERAL_COLUMNS else names[-1]
        for role, names in roles.columns.items()
        if role not in ("spans", "over")
    }
    spans = {key: roles.of(role)[-1] for key, role in (("column", "spans"), ("over", "over")) if roles.of(role)}
    if set(roles.optional) - {"input"}:
        checks = checks | {"values": {"optional": list(dict.fromkeys(roles.optional))}}
    texts = filter(None, map(sample.get, roles.of("text", "reference", "output", "chosen", "rejected")))
    classes = {**layout.class_names, **sample.class_names}
    return {
        "columns": columns,
        "shapes": {column.name: column.shape for column in texts if column.shape and column.name not in roles.unnest},
        "labels": [] if roles.of("choices") else classes.get("".join(roles.of("label")[-1:]), []),
        "spans": spans | roles.span_settings,
        "checks": checks,
    }


def _name(location: str, config: str | None) -> str:
    """A data set's name. A path's has a tag, so that two folders called data do not share a history."""
    repo = hub_repo(location)
    stem = re.sub(r"(\.\w{1,7})?(\.gz)?$", "", Path(location).name)[:30] or "data"
    name = repo.repo if repo else f"{stem}-{digest(location)[:6]}"
    return f"{name}/{config}"[:200] if config else name


def _few(notes: list[str]) -> list[str]:
    if len(notes) <= _MAX_NOTES:
        return notes
    return [*notes[:_MAX_NOTES], f"And {len(notes) - _MAX_NOTES:,} more like these."]
