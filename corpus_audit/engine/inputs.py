"""What a step is handed of the contract and of the pinned inputs, and the part of its cache key that follows.

A name in a spec's `uses` is one of:

- a key of the contract, such as `labels`. It brings the files or models that were pinned for that key;
- one entry of such a key, such as `submissions.team` or `checks.leakage`;
- `source`: the delivery's list of files and its card;
- `deliveries`: also the accepted batches and the size of the last accepted delivery.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

from pydantic import BaseModel

from corpus_audit.contract.check_settings import CheckSettings
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.specs import StepSpec
from corpus_audit.store.records import Attached, InputSnapshot, Model, SourceSnapshot

_ALWAYS_USED = ("columns", "spans", "config")
_PINNED_FOR = {
    "source": ("snapshots",),
    "deliveries": ("batches", "last_accepted"),
    "classifiers": ("models",),
    "spans": ("taxonomy",),
    **{key: (key,) for key in ("submissions", "tables", "benchmarks", "glossary", "review", "embeddings", "spbleu")},
}


def _refuse(_: object, name: str) -> NoReturn:
    raise AttributeError(f"the step reads '{name}', which it does not declare in `uses`")


class _DeclaredContract(Contract):
    """Python calls `__getattr__` for just those fields that `_with_only` has left out."""

    __getattr__ = _refuse

    def settings(self, check: str) -> CheckSettings:
        return self.checks[check] if check in self.checks else _refuse(self, f"checks.{check}")


class _DeclaredSnapshot(InputSnapshot):
    __getattr__ = _refuse


class DeclaredInputs(NamedTuple):
    """A contract and a snapshot that have only what one step declares. Reading anything else raises."""

    contract: Contract
    pin: InputSnapshot

    def cache_inputs(self, splits: list[str]) -> object:
        """All of these inputs that can change the answer of a step that reads these splits."""
        settings = dict(vars(self.contract))
        settings["checks"] = {name: check.own_options() for name, check in self.contract.checks.items()}
        # Where the files lie changes no answer, but whose they are does.
        settings["splits"] = {
            name: [(part.model_dump(exclude={"source"}), bool(part.source)) for part in parts] if name in splits else []
            for name, parts in self.contract.splits.items()
        }
        settings.pop("source", None)
        return settings, _content(vars(self.pin))


def declared_inputs(spec: StepSpec, contract: Contract, pin: InputSnapshot) -> DeclaredInputs:
    """What the step may read: the roles, the splits, its own options, and what it lists in `uses`."""
    settings: dict[str, Any] = {"splits": contract.splits, "checks": {}}
    pinned: dict[str, Any] = {}
    for name in (*_ALWAYS_USED, f"checks.{spec.check_name}", *spec.uses):
        key, _, entry = name.partition(".")
        if name.startswith("checks."):
            settings["checks"] = settings["checks"] | {entry: contract.settings(entry)}
            continue
        _copy(settings, key, getattr(contract, key), entry)
        for field in _PINNED_FOR.get(key, ()):
            _copy(pinned, field, getattr(pin, field), entry)
    return DeclaredInputs(_with_only(_DeclaredContract, settings), _with_only(_DeclaredSnapshot, pinned))


def _copy(target: dict[str, Any], key: str, value: Any, entry: str) -> None:
    if not entry:
        target[key] = value
    else:
        target[key] = target.get(key, {}) | {name: item for name, item in value.items() if name == entry}


def _with_only[M: BaseModel](kind: type[M], fields: dict[str, Any]) -> M:
    model = kind.model_construct(**fields)
    for name in set(kind.model_fields) - set(fields):
        vars(model).pop(name, None)
    return model


def _content(pinned: Any) -> object:
    """Pinned inputs without their paths and times, so that touching or moving a file changes no key."""
    match pinned:
        case Attached():
            return pinned.hashes()
        case Model():
            return pinned.model_dump(exclude={"stamp"})
        case SourceSnapshot():
            return pinned.names, pinned.top, pinned.card, list(pinned.files)
        case Mapping():
            # A snapshot's key is where it lies.
            return [(None if isinstance(item, SourceSnapshot) else key, _content(item)) for key, item in pinned.items()]
        case _:
            return pinned
