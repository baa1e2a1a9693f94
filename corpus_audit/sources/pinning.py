"""Fix the revision of a contract's sources, so that every step reads the same files."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.schema import Contract, Part
from corpus_audit.errors import AuditError, ContractError, UnreadableError, listed
from corpus_audit.progress import progress
from corpus_audit.sources.archive import Archive
from corpus_audit.sources.card import CARD, read_card
from corpus_audit.sources.folder import Folder
from corpus_audit.sources.hashing import pin_file
from corpus_audit.sources.listing import Listing, is_data, matching
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Card, Pin, Snapshot


def open_source(location: str, store: Store) -> Listing:
    if repo := hub_repo(location):
        from corpus_audit.sources.hub import HubCommit

        return HubCommit(repo, store)
    path = Path(location)
    if not path.exists():
        raise AuditError(
            f"{path} does not exist. Give a contract, folder, file or zip, or hf://datasets/OWNER/NAME. "
            "A contract's source is relative to the contract."
        )
    return Archive(path, store) if path.suffix.lower() == ".zip" and path.is_file() else Folder(path)


def card_of(listing: Listing) -> Card | None:
    """A Hub repo counts as having a card, if only an empty one."""
    card = read_card(listing.fetch(CARD)) if CARD in listing.names else None
    return card or (Card() if listing.commit else None)


def files_of(split: str, part: Part, source: Listing | Snapshot) -> list[str]:
    """The files of a part, in order. For `lines`, one for each column."""
    found: list[str] = []
    for pattern in part.patterns:
        matches = matching(pattern, source.names, source.top)
        if len(matches) > 1:
            matches = [name for name in matches if is_data(name)] or matches
        if not matches:
            there = [name for name in source.names if is_data(name)] or source.names
            raise UnreadableError(
                f"Split '{split}': no file matches '{pattern}'. The files there are: {listed(there)}. "
                "Deliver the file, or correct its name under `splits`."
            )
        if part.lines and len(matches) > 1:
            raise ContractError(f"Split '{split}': '{pattern}' matches {listed(matches)}. `lines` takes one file each.")
        found += matches
    return found if part.lines else list(dict.fromkeys(found))


def pin_sources(contract: Contract, store: Store) -> Pin:
    claims: dict[str, list[tuple[str, Part]]] = {contract.source: []}
    for split, parts in contract.splits.items():
        for part in parts:
            claims.setdefault(contract.source_of(part), []).append((split, part))
    snapshots = {}
    for location, parts_there in claims.items():
        try:
            snapshots[location] = _snapshot(open_source(location, store), parts_there)
        except UnreadableError as error:
            if location == contract.source:
                raise
            raise AuditError(f"{location}: {error}") from None
    config, card = contract.config, snapshots[contract.source].card
    if config and card and card.configs and config not in card.configs:
        raise ContractError(f"config: the card has no config '{config}'. Choose from: {listed(card.configs)}.")
    return Pin(source=contract.source, snapshots=snapshots)


def _snapshot(listing: Listing, parts: list[tuple[str, Part]]) -> Snapshot:
    names = [name for split, part in parts for name in files_of(split, part, listing)]
    paths = {name: listing.fetch(name) for name in sorted(set(names))}
    progress.info("Hashing the files")
    with ThreadPoolExecutor(4) as pool:
        files = dict(zip(paths, pool.map(pin_file, paths.values(), paths), strict=True))
    card = card_of(listing)
    content = digest({name: file.sha256 for name, file in files.items()}, list(filter(is_data, listing.names)), card)
    return Snapshot(revision=listing.commit or content, names=listing.names, top=listing.top, files=files, card=card)
