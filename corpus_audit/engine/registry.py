"""Every table and check, and those that one contract calls for."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from corpus_audit.checks import (
    annotations,
    batches,
    claims,
    contents,
    delivery,
    expectations,
    floors,
    models,
    overlap,
    raters,
    rules,
    similarity,
    spans,
)
from corpus_audit.checks.expectations import expectation_mistake
from corpus_audit.checks.sandbox import sql_mistake
from corpus_audit.contract.consistency import Place, ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.specs import CheckGroup, CheckSpec, MeasureSpec, StepSpec
from corpus_audit.errors import ContractError, listed, nearest
from corpus_audit.scoring.printed import number

_MODULES = (
    *(contents, overlap, similarity, annotations, spans, delivery, batches),
    *(floors, models, raters, rules, expectations, claims),
)
TABLES = tuple(module.TABLE for module in _MODULES)
"""A table comes after those whose results it reads."""


class Step(NamedTuple):
    """One task on one split, or on all of them if `split` is None."""

    table: str
    spec: StepSpec
    split: str | None

    @property
    def place(self) -> tuple[str, str, str | None]:
        return self.table, self.spec.name, self.split

    def reads(self, other: "Step") -> bool:
        """Whether it builds on the other's result. A step on one split reads none of another split's."""
        wanted = (*self.spec.after, *self.spec.after_any)
        is_near = None in (self.split, other.split) or self.split == other.split
        every = "every check" if isinstance(other.spec, CheckSpec) else "every figure"
        return is_near and (other.spec.gives in wanted or (every in wanted and other.table != self.table))


def built_in_checks() -> dict[str, CheckSpec]:
    return {task.name: task for table in TABLES for task in table.tasks if isinstance(task, CheckSpec)}


def tables_of(contract: Contract) -> list[CheckGroup]:
    """The tables that have something to do under this contract, each with all its tasks."""
    tables = [replace(table, tasks=(*table.own_tasks(contract), *table.tasks)) for table in TABLES]
    return [
        table
        for table in (*models.prediction_tables(contract), *tables)
        if any(_splits(contract, task) for task in table.tasks)
    ]


def steps_of(contract: Contract, only: Collection[str] = ()) -> list[Step]:
    """What an audit does, in order. `only` names checks and tables; a check brings its figures and what it needs."""
    steps = [Step(t.name, task, s) for t in tables_of(contract) for task in t.tasks for s in _splits(contract, task)]
    if not only:
        return steps
    chosen: list[Step] = []
    for step in reversed(steps):
        name = step.spec.beside if isinstance(step.spec, MeasureSpec) else step.spec.name
        if step.table in only or name in only or any(later.reads(step) for later in chosen):
            chosen.append(step)
    return chosen[::-1]


def _splits(contract: Contract, task: StepSpec) -> list[str | None]:
    is_spared = isinstance(task, MeasureSpec) and task.costly and is_off(contract, task.beside or "")
    return [] if is_spared else task.splits(contract)


def is_off(contract: Contract, check: str) -> bool:
    return contract.settings(check).severity == "off"


def check_selection(contract: Contract, only: Collection[str]) -> None:
    known = [*built_in_checks(), *contract.rules, *contract.expectations, *(table.name for table in TABLES)]
    for name in only:
        if name not in known:
            raise ContractError(f"--only: there is no check or table '{name}'. {nearest(name, known)}")
    steps = steps_of(contract, only)
    if only and not any(
        step.table in only or isinstance(step.spec, CheckSpec) for step in steps if not is_off(contract, step.spec.name)
    ):
        raise ContractError(
            f"--only: the contract calls for none of {listed(only)}, so nothing would be checked. "
            "`corpus-audit checks NAME` says what a check needs."
        )


def review(contract: Contract) -> Iterator[ValidationIssue]:
    """The mistakes in a contract's `checks` and SQL, and in the names of its expectations."""
    checks = built_in_checks()
    taken = {*checks, *(table.name for table in TABLES)}
    for section, names in (("rules", contract.rules), ("expectations", contract.expectations)):
        for name in names:
            if name in taken or "," in name:
                yield ValidationIssue(
                    (section, name), "this name has a comma, or is taken by another check. Choose another."
                )
            taken.add(name)
    queries: dict[Place, str | None] = {("rules", name): sql for name, sql in contract.rules.items()}
    queries |= {("claims", index, "sql"): claim.sql for index, claim in enumerate(contract.claims)}
    for place, sql in queries.items():
        if sql and (problem := sql_mistake(sql)):
            yield ValidationIssue(place, problem)
    for index, claim in enumerate(contract.claims):
        for key in ("at_most", "at_least"):
            if getattr(claim, key) is not None and number(getattr(claim, key)) is None:
                yield ValidationIssue(("claims", index, key), "a bound must be a number.")
    checks |= {task.name: task for table in tables_of(contract) for task in table.tasks if isinstance(task, CheckSpec)}
    for name, settings in contract.checks.items():
        if name not in checks:
            yield ValidationIssue(("checks", name), f"unknown check '{name}'. {nearest(name, checks)}")
            continue
        options = ("severity", *checks[name].options)
        for option in sorted(settings.model_fields_set - set(options)):
            yield ValidationIssue(("checks", name, option), f"{name} does not take this. It takes: {listed(options)}.")
        for role in settings.per:
            if role not in contract.roles():
                yield ValidationIssue(
                    ("checks", name, "per"), f"no column has the role '{role}'. Name one in columns.{role}."
                )


def full_review(contract: Contract) -> Iterator[ValidationIssue]:
    """All of `review`, and the expectations themselves, which takes the seconds that their library needs to load."""
    yield from review(contract)
    for name, expectation in contract.expectations.items():
        if problem := expectation_mistake(expectation):
            yield ValidationIssue(("expectations", name), problem)
