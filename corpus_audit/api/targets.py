"""From what a user names, such as a file, a folder or data frames, to a contract."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpus_audit.contract.loading import SUFFIXES, load_contract, make_contract
from corpus_audit.contract.locations import absolute, hub_repo, viewer_config
from corpus_audit.contract.parts import Part
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.validation import full_review
from corpus_audit.errors import ContractError, listed
from corpus_audit.operations.standing import standing_source
from corpus_audit.store.home import Store

Location = str | os.PathLike[str]
Frames = Mapping[str, Any]


def resolve(
    target: Location | Frames,
    store: Store,
    *,
    source: Location | Frames | None = None,
    config: str | None = None,
    columns: Mapping[str, Any] | None = None,
) -> Contract:
    """Return the contract that a target stands for. The arguments are those of `audit`."""
    if is_contract(target) and (config or columns):
        raise ContractError("--config and --column are for a target with no contract. Set them in the contract.")
    if is_contract(target) and isinstance(target, Mapping):
        contract = make_contract(_with_defaults(target, source), Path.cwd(), full_review)
    elif is_contract(target):
        path = Path(str(target)).expanduser()
        contract = load_contract(path, full_review)
        store.history(contract.name).note_origin(contract, path)
        if source is None:
            contract = contract.with_source(standing_source(contract, store))
    else:
        contract = _inferred(target, store, config, columns)
    return contract if source is None else with_source(contract, source, store)


def _inferred(
    target: Location | Frames, store: Store, config: str | None, columns: Mapping[str, Any] | None
) -> Contract:
    from corpus_audit.discovery.inference import infer_contract

    if isinstance(target, str | os.PathLike):
        location = os.fspath(target)
        return infer_contract(absolute(location, Path.cwd()), store, config or viewer_config(location), columns)
    folder, files = _stored(target, store)
    return infer_contract(folder, store, config, columns, files)


def _with_defaults(settings: Mapping[str, Any], source: Location | Frames | None) -> dict[str, Any]:
    """Return a contract's settings with the keys that a `source` given beside them makes needless."""
    defaults: dict[str, Any] = {} if source is None else {"source": "."}
    if not isinstance(source, str | os.PathLike | None):
        defaults["splits"] = dict.fromkeys(source if isinstance(source, Mapping) else ["train"], "frame")
    return defaults | dict(settings)


def is_contract(target: object) -> bool:
    """Return whether the target is a contract's file or its settings, and not data."""
    if isinstance(target, Mapping):
        return isinstance(target.get("columns"), Mapping) or isinstance(target.get("name"), str)
    if not isinstance(target, str | os.PathLike):
        return False
    return os.fspath(target).lower().endswith(SUFFIXES) and not hub_repo(os.fspath(target))


def _stored(frames: Any, store: Store) -> tuple[str, dict[str, str]]:
    """Write frames into the store. Return their folder, and the file of each split."""
    from corpus_audit.sources.frames import store_frames

    folder, files = store_frames(frames if isinstance(frames, Mapping) else {"train": frames}, store)
    return str(folder), files


def with_source(contract: Contract, source: Location | Frames, store: Store) -> Contract:
    """Return the contract for another delivery. With frames, each delivered split reads the frame of its name."""
    if isinstance(source, str | os.PathLike):
        return contract.with_source(absolute(os.fspath(source), Path.cwd()))
    folder, files = _stored(source, store)
    delivered = [name for name in contract.splits if not contract.is_owners(name)]
    if set(delivered) != set(files):
        raise ContractError(f"The contract has the splits {listed(delivered)}, and the source {listed(files)}.")
    kept = {"unnest", "blind", "private"}
    splits = contract.splits | {
        name: [Part(files=[files[name]], **contract.splits[name][0].model_dump(include=kept))] for name in delivered
    }
    return contract.model_copy(update={"source": folder, "splits": splits})
