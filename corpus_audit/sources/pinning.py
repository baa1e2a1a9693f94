"""Fix the revision of a contract's sources, so that every step reads the same files."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from corpus_audit.contract.content import Benchmark
from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.parts import Files, Part
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.taxonomy import BUILT_IN, load_taxonomy
from corpus_audit.errors import AuditError, ContractError, UnreadableError, listed
from corpus_audit.progress import progress
from corpus_audit.sources.archive import open_archive
from corpus_audit.sources.attached import pin_attached
from corpus_audit.sources.card import CARD, read_card
from corpus_audit.sources.folder import Folder, tree_stamp
from corpus_audit.sources.hashing import pin_file
from corpus_audit.sources.listing import Listing
from corpus_audit.sources.models import pin_model
from corpus_audit.sources.patterns import files_of
from corpus_audit.sources.revision import names_in_revision
from corpus_audit.store.batches import accepted_before
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Attached, Card, Fault, InputSnapshot, SourceSnapshot


def open_source(location: str, store: Store, commit: str | None = None) -> Listing:
    if repo := hub_repo(location):
        from corpus_audit.sources.hub import HubCommit

        return HubCommit(repo._replace(revision=commit) if commit else repo, store)
    path = Path(location)
    if not path.exists():
        raise AuditError(
            f"{path} does not exist. Give a contract, folder, file or zip, or hf://datasets/OWNER/NAME. "
            "A contract's source is relative to the contract."
        )
    return open_archive(path, store) or Folder(path)


def card_of(listing: Listing) -> Card | None:
    """A Hub repo counts as having a card, if only an empty one."""
    card = read_card(listing.fetch(CARD)) if CARD in listing.names else None
    return card or (Card() if listing.commit else None)


def pin_sources(contract: Contract, store: Store, commits: Mapping[str, str] | None = None) -> InputSnapshot:
    """`commits` fixes those of Hub sources. A fault of the delivery itself is in the pin; any other is raised."""
    tables = {name: pin_attached(files) for name, files in contract.tables.items()}
    if not contract.splits:
        return InputSnapshot(source="", revision=digest([table.hashes() for table in tables.values()]), tables=tables)
    if not contract.source:
        raise ContractError("source: the contract has only an inbox. Name the delivery to audit with --source.")
    claims: dict[str, list[tuple[str, Part]]] = {contract.source: []}
    for split, parts in contract.splits.items():
        for part in parts:
            claims.setdefault(contract.source_of(part), []).append((split, part))
    snapshots = {}
    for location, parts_there in claims.items():
        listing = None
        try:
            listing = open_source(location, store, (commits or {}).get(location))
            snapshots[location] = _snapshot(listing, parts_there, store)
        except UnreadableError as error:
            if location != contract.source:
                raise AuditError(f"{location}: {error}") from None
            revision = (listing and listing.commit) or tree_stamp(Path(location))
            return InputSnapshot(source=location, revision=revision, fault=Fault.of(error))
    config, card = contract.config, snapshots[contract.source].card
    if config and card and card.configs and config not in card.configs:
        raise ContractError(f"config: the card has no config '{config}'. Choose from: {listed(card.configs)}.")
    revision = snapshots[contract.source].revision
    model, taxonomy = Path(contract.spbleu or ""), contract.spans.taxonomy if contract.spans else None
    return InputSnapshot(
        source=contract.source,
        revision=revision,
        snapshots=snapshots,
        batches=accepted_before(contract, store, revision, snapshots[contract.source]),
        submissions={name: pin_attached(files) for name, files in contract.submissions.items()},
        tables=tables,
        benchmarks={name: _pin_benchmark(name, benchmark, store) for name, benchmark in contract.benchmarks.items()},
        glossary=pin_attached(Files(files=[contract.glossary])) if contract.glossary else None,
        review=pin_attached(Files(files=contract.review.sheets)) if contract.review else None,
        embeddings=pin_model(contract.embeddings, store) if contract.embeddings else None,
        taxonomy=load_taxonomy(taxonomy) if taxonomy and taxonomy not in BUILT_IN else None,
        models={name: pin_model(contract.classifiers[name], store) for name in contract.pretrained()},
        spbleu=pin_file(model, model.name).sha256 if model.is_absolute() and model.is_file() else "",
    )


def _pin_benchmark(name: str, benchmark: Benchmark, store: Store) -> Attached:
    """A benchmark that cannot be fetched is a fault of the checks that read it, and never of the delivery."""
    try:
        listing = open_source(benchmark.source, store)
        names = files_of(name, benchmark, listing)
        return Attached(files=[(file, pin_file(listing.fetch(file), file, store)) for file in names])
    except AuditError as error:
        return Attached(fault=Fault(kind="error", message=str(error)))


def _snapshot(listing: Listing, parts: list[tuple[str, Part]], store: Store) -> SourceSnapshot:
    names = [name for split, part in parts for name in files_of(split, part, listing)]
    paths = {name: listing.fetch(name) for name in sorted(set(names))}
    progress.info("Hashing the files")
    with ThreadPoolExecutor(4) as pool:
        files = dict(zip(paths, pool.map(partial(pin_file, store=store), paths.values(), paths), strict=True))
    card = card_of(listing)
    content = digest({name: file.sha256 for name, file in files.items()}, names_in_revision(listing.names), card)
    return SourceSnapshot(
        revision=listing.commit or content, names=listing.names, top=listing.top, files=files, card=card
    )
