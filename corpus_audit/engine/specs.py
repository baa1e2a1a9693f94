"""How checks and measures are declared. A check finds offending rows; a measure gives figures."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.sections import Severity
from corpus_audit.engine.conditions import ALWAYS, Condition
from corpus_audit.store.results import Absent, ClaimResult, Figure, ReportTable, Unaudited

if TYPE_CHECKING:
    from corpus_audit.engine.context import Query

PREDICTIONS = "predictions/"
"""What the name of a classifier's group starts with."""
EVERY_CHECK, EVERY_FIGURE = "every check", "every figure"
"""In `optional`, these stand for the results of all checks, or of all measures, in other groups."""
Scope = Literal["each", "later", "with_earlier", "all", "once"]
"""Which splits a step runs on, and which it reads.

each: every split, alone. with_earlier: every split, with those before it. later: the same, but not the first split.
all: one run over all splits. once: the same, even under a contract that has no splits.
"""
Measured = Figure | Absent | ClaimResult | ReportTable | Unaudited | str
"""What a measure yields. A text is a remark for whoever reads the audit."""
_UNITS_OF_ROWS = ("row", "line", "span", "text", "group")


class SkipError(Exception):
    """Raised by a check or measure that does not apply to this data. The message says why."""


@dataclass(frozen=True)
class CheckGroup:
    """Checks and measures that share one database and their work in it. It is one asset, which users call a table."""

    name: str
    description: str
    rank: int = 1000
    """Groups are listed, and run, from the lowest rank up. A group may read the results of those below it."""


@dataclass(frozen=True, kw_only=True)
class StepSpec:
    """What checks and measures have in common. `check` explains each field."""

    name: str
    group: CheckGroup
    function: Callable[..., Any]
    scope: Scope = "each"
    applies: Condition = ALWAYS
    uses: tuple[str, ...] = ()
    provides: str = ""
    requires: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    runs_on_empty: bool = False

    @property
    def check_name(self) -> str:
        """The check whose options the step may read, and that brings it along under `--only`. Empty if it has none."""
        return self.name

    @property
    def reads_results(self) -> bool:
        return bool(self.requires or self.optional)

    def splits(self, contract: Contract) -> list[str | None]:
        """The splits that the step runs on under this contract. None stands for all at once."""
        candidates: list[str | None] = list(contract.splits)
        if self.scope == "once" or (self.scope == "all" and contract.splits):
            candidates = [None]
        elif self.scope == "later":
            candidates = candidates[1:]
        return [split for split in candidates if self.applies.holds(contract, split)]

    def reads(self, contract: Contract, split: str | None) -> list[str]:
        """The splits whose rows the step reads when it runs on this one."""
        if split is None:
            return list(contract.splits)
        return [split] if self.scope == "each" else [*contract.earlier(split), split]


@dataclass(frozen=True, kw_only=True)
class CheckSpec(StepSpec):
    """A check. Its function returns a query for the offending rows, of the columns in `finding_columns`."""

    title: str
    meaning: str
    problem: str
    remedy: str
    advice: str = ""
    severity: Severity = "fail"
    fail_share: float | None = None
    counts: str = "row"
    options: type[Options] = Options

    @property
    def option_names(self) -> list[str]:
        """Every key that the contract may give under this check's name."""
        names = ["severity"]
        if self.counts in _UNITS_OF_ROWS:
            names.append("max_share")
        if self.fail_share is not None:
            names.append("fail_share")
        return [*names, *self.options.model_fields]


@dataclass(frozen=True, kw_only=True)
class MeasureSpec(StepSpec):
    """A measure. Its function yields figures, and whatever else `Measured` allows."""

    parent_check: str | None = None
    costly: bool = False

    @property
    def check_name(self) -> str:
        return self.parent_check or ""


@dataclass(frozen=True)
class SpecFactory:
    """Decorates a function that yields the specs that a contract calls for, such as one for each of its rules."""

    make: Callable[[Contract], Iterable[StepSpec]]


@dataclass(frozen=True)
class ContractReview:
    """Decorates a function that yields the mistakes in some keys of a contract, when the contract is loaded."""

    find: Callable[[Contract], Iterable[ValidationIssue]]
    is_slow: bool = False
    """It imports a heavy library, so the UI, which loads every contract, leaves it to the run."""


def check(
    *,
    group: CheckGroup,
    title: str,
    problem: str,
    remedy: str,
    advice: str = "",
    severity: Severity = "fail",
    fail_share: float | None = None,
    counts: str = "row",
    scope: Scope = "each",
    applies: Condition = ALWAYS,
    uses: tuple[str, ...] = (),
    options: type[Options] = Options,
    requires: tuple[str, ...] = (),
    optional: tuple[str, ...] = (),
    runs_on_empty: bool = False,
) -> Callable[[Callable[..., Query]], CheckSpec]:
    """Make a check of a function. The check takes the function's name, and its docstring says when it passes.

    The function takes a `CheckContext` and, unless the scope is `all` or `once`, a `Split`.

    Args:
        group: The group that it runs in.
        title: A heading in plain words, such as "Repeated texts".
        problem: What is wrong, to follow a count, as in "3 rows | with a blank text".
        remedy: What the vendor should do. It never speaks of the contract.
        advice: What the owner of the contract can do instead.
        severity: What a finding means for the verdict, unless the contract says otherwise.
        fail_share: For a check that warns: the percent of a split's rows past which it fails.
        counts: What one finding is, in the singular.
        scope: The splits that it runs on and reads.
        applies: What the contract must have for it to be planned.
        uses: What it reads beside the rows, the roles and its own options; `engine.inputs` lists the names. It is
            handed nothing else, and is run again when any of these changes.
        options: The class of its own options, which it gets from `context.options`.
        requires: The results that it reads in `context.upstream`, by what they provide. A fault in one is its own.
        optional: Results that it reads if they exist. It still runs when they are missing.
        runs_on_empty: Run it on a split with no rows too. Other checks are skipped there.
    """

    def make(function: Callable[..., Query]) -> CheckSpec:
        return CheckSpec(
            name=function.__name__,
            function=function,
            meaning=" ".join((inspect.getdoc(function) or "").split()),
            group=group,
            title=title,
            problem=problem,
            remedy=remedy,
            advice=advice,
            severity=severity,
            fail_share=fail_share,
            counts=counts,
            scope=scope,
            applies=applies,
            uses=uses,
            options=options,
            requires=requires,
            optional=optional,
            runs_on_empty=runs_on_empty,
        )

    return make


def measure(
    *,
    group: CheckGroup,
    parent_check: str | None = None,
    costly: bool = False,
    scope: Scope = "each",
    applies: Condition = ALWAYS,
    uses: tuple[str, ...] = (),
    provides: str = "",
    requires: tuple[str, ...] = (),
    optional: tuple[str, ...] = (),
) -> Callable[[Callable[..., Iterable[Measured]]], MeasureSpec]:
    """Make a measure of a function that yields figures. The other arguments are those of `check`.

    Args:
        parent_check: The check that it comes with under `--only`, and whose options it may read.
        costly: Leave it out when that check is off.
        provides: The name by which other steps require its result, and the files that it leaves in `context.folder`.
    """

    def make(function: Callable[..., Iterable[Measured]]) -> MeasureSpec:
        return MeasureSpec(
            name=function.__name__,
            function=function,
            group=group,
            parent_check=parent_check,
            costly=costly,
            scope=scope,
            applies=applies,
            uses=uses,
            provides=provides,
            requires=requires,
            optional=optional,
        )

    return make


def lazy_import(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported when it is called, so that listing the checks loads no heavy library."""
    return lambda *arguments: getattr(import_module(module), function)(*arguments)
