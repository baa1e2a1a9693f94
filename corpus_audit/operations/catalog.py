"""The contracts that the UI shows: those in its folders, and those that `corpus-audit run` has stored.

A data set whose contract file has a mistake is left out whole. An older version never stands in for it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from corpus_audit.contract.loading import SUFFIXES, Review, load_contract
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.sections import as_list
from corpus_audit.contract.watching import Channel
from corpus_audit.errors import ContractError
from corpus_audit.store.history import CONTRACT_FILE, ContractOrigin
from corpus_audit.store.home import Store

FOLDERS_VARIABLE = "CORPUS_AUDIT_CONTRACTS"
Given = str | os.PathLike[str] | Contract


class BrokenContract(NamedTuple):
    """A contract file that cannot be used."""

    path: Path
    problem: str
    """Each mistake on a line of its own."""
    name: str | None = None
    """The data set that it is meant for, if that can be made out."""
    owner_channels: tuple[Channel, ...] = ()
    namesakes: tuple[Path, ...] = ()
    """If the mistake is that several files have one name: those files."""


@dataclass
class Catalog:
    """Usable contracts by name, and the files that are not."""

    contracts: dict[str, Contract] = field(default_factory=dict)
    broken: list[BrokenContract] = field(default_factory=list)
    watched: set[str] = field(default_factory=set)
    """The names of the contracts that get sensors."""


def contract_folders() -> list[Path]:
    """Return the watched folders. The default, contracts/, need not exist yet."""
    folders = (os.environ.get(FOLDERS_VARIABLE) or "contracts").split(os.pathsep)
    return [Path(folder).expanduser().resolve() for folder in folders]


def catalog_files(store: Store) -> list[Path]:
    """Return every file that `home_catalog` reads."""
    origins = [origin.path for history in store.histories() if (origin := history.origin())]
    return [*_listed_files(), *store.contract_files(), *origins]


def catalog_of(given: Iterable[Given], review: Review, store: Store | None = None) -> Catalog:
    """Return these contracts, files and folders, all watched. Where two have one name, both are refused.

    A store remembers which data set each file is for, since a file that breaks later may no longer say.
    """
    loaded: dict[Path | int, Contract | BrokenContract] = {}
    for number, item in enumerate(given):
        if isinstance(item, Contract):
            loaded[number] = item
        else:
            loaded |= {path: _loaded(path, review, store) for path in _files_in(Path(item))}
    places_by_name = defaultdict(list)
    for place, found in loaded.items():
        places_by_name[found.name].append(place)
    catalog = Catalog()
    for place, found in loaded.items():
        places = places_by_name[found.name]
        if isinstance(found, BrokenContract):
            catalog.broken.append(found)
        elif len(places) == 1:
            catalog.contracts[found.name] = found
            if store and isinstance(place, Path):
                store.history(found.name).note_origin(found, place)
        elif isinstance(place, Path):
            files = tuple(other for other in places if isinstance(other, Path))
            problem = f"Several contracts are called '{found.name}': {', '.join(map(str, files))}. Keep only one."
            catalog.broken.append(BrokenContract(place, problem, found.name, _owner_channels(place), files))
        else:
            raise ContractError(f"Two contracts are called '{found.name}'. Rename one.")
    catalog.watched = set(catalog.contracts)
    return catalog


def home_catalog(store: Store, review: Review) -> Catalog:
    """Return the contracts of the watched folders, and unwatched, those of the other data sets in the store."""
    listed = _listed_files()
    catalog = catalog_of(listed, review, store)
    taken = {*catalog.contracts, *(broken.name for broken in catalog.broken)}
    for history in store.histories():
        path, origin = history.folder / CONTRACT_FILE, history.origin()
        if not path.exists():
            continue
        found = _stored(path)
        if found.name in taken:
            continue
        if isinstance(found, Contract) and origin and origin.path.exists():
            found = _as_edited(found, origin, review, store)
        if isinstance(found, Contract):
            catalog.contracts[found.name] = found
        elif found.path not in listed:
            catalog.broken.append(found)
    return catalog


def _listed_files() -> list[Path]:
    folders = [folder for folder in contract_folders() if folder.exists() or folder.suffix.lower() in SUFFIXES]
    return [path for folder in folders for path in _files_in(folder)]


def _files_in(path: Path) -> list[Path]:
    """Return a file, or a folder's contracts. Subfolders may hold deliveries, whose contracts are never obeyed."""
    path = path.expanduser().resolve()
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in SUFFIXES)


def _stored(path: Path) -> Contract | BrokenContract:
    try:
        return Contract.model_validate_json(path.read_bytes())
    except ValidationError:
        return BrokenContract(path, f"{path} is damaged. Run the audit again, or delete the file.")


def _as_edited(stored: Contract, origin: ContractOrigin, review: Review, store: Store) -> Contract | BrokenContract:
    """Return a stored contract as its file is now, for the delivery that it was last run on."""
    current = _loaded(origin.path, review, store)
    if isinstance(current, BrokenContract):
        return current._replace(owner_channels=())
    is_from_memory = Path(stored.source).is_relative_to(store.home)
    if current.name != stored.name or is_from_memory:
        return stored
    return current.with_source(stored.source) if current.source == origin.source else current


def _loaded(path: Path, review: Review, store: Store | None) -> Contract | BrokenContract:
    try:
        return load_contract(path, review)
    except ContractError as error:
        origins = (history.origin() for history in (store.histories() if store else []))
        known_names = (origin.name for origin in origins if origin and origin.path == path.resolve())
        name = _salvaged(path, "name") or next(known_names, None)
        return BrokenContract(path, str(error), name if isinstance(name, str) else None, _owner_channels(path))


def _owner_channels(path: Path) -> tuple[Channel, ...]:
    """Return the channels that a contract file plainly gives to the owner, whatever else is wrong with it."""
    written = (each for each in as_list(_salvaged(path, "notify") or []) if isinstance(each, dict))
    urls = (each.get("url") for each in written if each.get("audience") == "owner")
    return tuple(Channel(url=url, audience="owner") for url in urls if url and isinstance(url, str))


def _salvaged(path: Path, key: str) -> Any:
    """Return the value of a top-level key of a YAML file, even if the lines of another key cannot be parsed."""
    for text in _readings(path, key):
        try:
            settings = YAML(typ="base", pure=True).load(text)
        except YAMLError, RecursionError:
            continue
        if isinstance(settings, dict) and key in settings:
            return settings[key]
    return None


def _readings(path: Path, key: str) -> Iterator[str]:
    """Yield a file's text, and then only the lines of one top-level key."""
    if path.is_file():
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        yield text
        yield from re.findall(rf"(?m)^{key}:.*(?:\n(?:[ \t#-].*)?)*", text)
