"""What a check and a set of figures are. Each is a small function, described by its decorator and its docstring."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.sections import Severity
from corpus_audit.store.records import Absent, ClaimResult, Figure, InputSnapshot

if TYPE_CHECKING:
    from corpus_audit.engine.context import Query

PREDICTIONS = "predictions/"
"""What the name of a classifier's table starts with."""
Reach = Literal["each", "later", "all"]
"""Each split alone; each but the first, against those before it; or all splits at once."""
Measured = Figure | Absent | ClaimResult | str
"""A text is a note for whoever reads the audit."""


class SkipError(Exception):
    """The check does not apply to this data. The message says why."""


@dataclass(frozen=True, kw_only=True)
class StepSpec:
    name: str
    function: Callable[..., Any]
    """Takes the corpus, and the split unless the reach is `all`."""
    reach: Reach = "each"
    needs: str = ""
    """The roles, between spaces, without which the contract does not call for it."""
    sees_earlier: bool = False
    """It runs on each split, and reads the earlier ones too."""
    only_blind: bool = False
    """It runs only on a split that the contract marks blind."""
    when: Callable[[Contract], object] = lambda _: True
    """What else the contract must have to call for it."""
    condition: str = ""
    """The same in words."""
    sees_source: bool = False
    """It reads the list of files or the card."""
    sees: Callable[[Contract, InputSnapshot], object] = lambda *_: None
    """What it reads of the pin and of the keys in `plan.APART`, beside the splits."""
    without_splits: bool = False
    """It runs under a contract that has only tables, too."""
    on: str | None = None
    """The one split that it runs on."""
    gives: str = ""
    """What other tasks ask for its results by."""
    after: tuple[str, ...] = ()
    """The results that it reads, as `corpus.needed`. A fault in one is its own."""
    after_any: tuple[str, ...] = ()
    """Those that it can do without. `every figure` and `every check` stand for those of all other tables."""

    @property
    def reads_results(self) -> bool:
        return bool(self.after or self.after_any)

    def splits(self, contract: Contract) -> list[str | None]:
        """The splits that it runs on; None stands for all at once."""
        if not set(self.needs.split()) <= set(contract.roles()) or not self.when(contract):
            return []
        names: list[str | None] = [
            name for name, parts in contract.splits.items() if not self.only_blind or any(part.blind for part in parts)
        ]
        if not (contract.splits or self.without_splits):
            return []
        if self.on:
            return [self.on]
        return [None] if self.reach == "all" else names[self.reach == "later" :]

    def reads(self, contract: Contract, split: str | None) -> list[str]:
        if split is None:
            return list(contract.splits)
        return [*contract.earlier(split), split] if self.reach == "later" or self.sees_earlier else [split]


@dataclass(frozen=True, kw_only=True)
class CheckSpec(StepSpec):
    """Its function gives a query for the offending rows. `findings.COLUMNS` lists what that may select."""

    meaning: str
    problem: str
    """What is wrong with the flagged rows, to follow a count."""
    remedy: str
    severity: Severity = "fail"
    counts: str = "row"
    options: tuple[str, ...] = ("max_share",)


@dataclass(frozen=True, kw_only=True)
class MeasureSpec(StepSpec):
    """Its function gives figures."""

    beside: str | None = None
    """The check that it comes with under `--only`."""
    costly: bool = False
    """It is left out when that check is off."""


def check(**traits: Any) -> Callable[[Callable[..., "Query"]], CheckSpec]:
    def make(function: Callable[..., "Query"]) -> CheckSpec:
        meaning = " ".join((inspect.getdoc(function) or "").split())
        return CheckSpec(name=function.__name__, function=function, meaning=meaning, **traits)

    return make


def measure(**traits: Any) -> Callable[[Callable[..., Iterable[Measured]]], MeasureSpec]:
    return lambda function: MeasureSpec(name=function.__name__, function=function, **traits)


def lazy_import(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported when it is called, so that listing the checks loads no heavy library."""
    return lambda *arguments: getattr(import_module(module), function)(*arguments)


@dataclass(frozen=True)
class CheckGroup:
    """Checks and figures that share their work. Each table is one asset."""

    name: str
    description: str
    tasks: tuple[StepSpec, ...]
    own_tasks: Callable[[Contract], Iterable[StepSpec]] = lambda _: ()
    """Those that are made from the contract. They run first."""
