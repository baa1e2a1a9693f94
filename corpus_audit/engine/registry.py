"""The steps that one contract calls for."""

from collections.abc import Collection
from typing import NamedTuple

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.plugins import specs_of
from corpus_audit.engine.specs import EVERY_CHECK, EVERY_FIGURE, CheckGroup, CheckSpec, MeasureSpec, StepSpec


class Step(NamedTuple):
    """One check or measure on one split, or on all of them if `split` is None."""

    table: str
    """The name of its group."""
    spec: StepSpec
    split: str | None

    @property
    def place(self) -> tuple[str, str, str | None]:
        return self.table, self.spec.name, self.split

    def reads(self, other: Step) -> bool:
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
        if step.table in only or step.spec.check_name in only or any(later.reads(step) for later in chosen):
            chosen.append(step)
    return list(reversed(chosen))


def _is_spared(contract: Contract, spec: StepSpec) -> bool:
    if isinstance(spec, MeasureSpec) and spec.costly and spec.parent_check:
        return contract.settings(spec.parent_check).severity == "off"
    return False
