"""The steps that one contract calls for, and the mistakes in what it says of them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from pydantic import ValidationError

from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.validation import problem_of
from corpus_audit.engine.plugins import installed_checks, registry, specs_of
from corpus_audit.engine.specs import EVERY_CHECK, EVERY_FIGURE, CheckGroup, CheckSpec, MeasureSpec, StepSpec
from corpus_audit.errors import ContractError, listed, nearest

_CONTRACT_GROUPS = ("rules", "expectations")


class Step(NamedTuple):
    """One check or measure on one split, or on all of them if `split` is None."""

    table: str
    """The name of its group."""
    spec: StepSpec
    split: str | None

    @property
    def place(self) -> tuple[str, str, str | None]:
        return self.table, self.spec.name, self.split

    def reads(self, other: "Step") -> bool:
        """Whether it builds on the other's result. A step on one split reads none of another split's."""
        wanted = (*self.spec.requires, *self.spec.optional)
        if self.split and other.split and self.split != other.split:
            return False
        every = EVERY_CHECK if isinstance(other.spec, CheckSpec) else EVERY_FIGURE
        return other.spec.provides in wanted or (every in wanted and other.table != self.table)

    def is_off(self, contract: Contract) -> bool:
        """Whether it is a check that the contract turns off."""
        return isinstance(self.spec, CheckSpec) and contract.settings(self.spec.name).severity == "off"


def tables_of(contract: Contract) -> list[CheckGroup]:
    """The groups that have something to do under this contract."""
    return list(dict.fromkeys(step.spec.group for step in steps_of(contract)))


def steps_of(contract: Contract, only: Collection[str] = ()) -> list[Step]:
    """What an audit does, in order. `only` names checks and groups; a check brings its figures and what it needs."""
    steps = [
        Step(spec.group.name, spec, split)
        for spec in specs_of(contract)
        if not _is_spared(contract, spec)
        for split in spec.splits(contract)
    ]
    if not only:
        return steps
    chosen: list[Step] = []
    for step in reversed(steps):
        name = step.spec.parent_check if isinstance(step.spec, MeasureSpec) else step.spec.name
        if step.table in only or name in only or any(later.reads(step) for later in chosen):
            chosen.append(step)
    return list(reversed(chosen))


def check_selection(contract: Contract, only: Collection[str]) -> None:
    """Raise unless `only` names known checks or groups, of which the contract calls for at least one."""
    if not only:
        return
    known = [*_checks_of(contract), *_group_names()]
    for name in only:
        if name not in known:
            raise ContractError(f"--only: there is no check or table '{name}'. {nearest(name, known)}")
    steps = [step for step in steps_of(contract, only) if not step.is_off(contract)]
    if not any(step.table in only or isinstance(step.spec, CheckSpec) for step in steps):
        raise ContractError(
            f"--only: the contract calls for none of {listed(only)}, so nothing would be checked. "
            "`corpus-audit checks NAME` says what a check needs."
        )


def review(contract: Contract) -> Iterator[ValidationIssue]:
    """The mistakes that only the checks can see in a contract: in their names, their options and their SQL."""
    taken = {*installed_checks(), *_group_names()}
    for section in _CONTRACT_GROUPS:
        for name in getattr(contract, section):
            if name in taken or "," in name:
                problem = "this name has a comma, or is taken by another check. Choose another."
                yield ValidationIssue((section, name), problem)
            taken.add(name)
    yield from _option_issues(contract)
    for each in registry().reviews:
        if not each.is_slow:
            yield from each.find(contract)


def full_review(contract: Contract) -> Iterator[ValidationIssue]:
    """All of `review`, and the reviews that take seconds to load their library."""
    yield from review(contract)
    for each in registry().reviews:
        if each.is_slow:
            yield from each.find(contract)


def _is_spared(contract: Contract, spec: StepSpec) -> bool:
    if isinstance(spec, MeasureSpec) and spec.costly and spec.parent_check:
        return contract.settings(spec.parent_check).severity == "off"
    return False


def _checks_of(contract: Contract) -> dict[str, CheckSpec]:
    return {spec.name: spec for spec in specs_of(contract) if isinstance(spec, CheckSpec)}


def _group_names() -> list[str]:
    return [*dict.fromkeys(spec.group.name for spec in registry().specs), *_CONTRACT_GROUPS]


def _option_issues(contract: Contract) -> Iterator[ValidationIssue]:
    checks = _checks_of(contract)
    for name, settings in contract.checks.items():
        if name not in checks:
            yield ValidationIssue(("checks", name), f"unknown check '{name}'. {nearest(name, checks)}")
            continue
        allowed = checks[name].option_names
        if unknown := sorted(set(settings.model_dump(exclude_unset=True)) - set(allowed)):
            for option in unknown:
                problem = f"{name} does not take this. {nearest(option, allowed)}"
                yield ValidationIssue(("checks", name, option), problem)
            continue
        try:
            checks[name].options.model_validate(settings.own_options())
        except ValidationError as error:
            for item in error.errors():
                yield ValidationIssue(("checks", name, *item["loc"]), problem_of(item))
