"""Every table and check, and those that one contract calls for."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from corpus_audit.checks import annotations, batches, contents, delivery, overlap, similarity, spans
from corpus_audit.checks.expectations import expectation_check, expectation_mistake
from corpus_audit.checks.kinds import Check, Measure, Table, Task
from corpus_audit.checks.rules import rule_check, rule_mistake
from corpus_audit.contract.loading import Mistake
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import ContractError, listed, nearest

TABLES = (
    contents.TABLE,
    overlap.TABLE,
    similarity.TABLE,
    annotations.TABLE,
    spans.TABLE,
    delivery.TABLE,
    batches.TABLE,
)
_RULES, _EXPECTATIONS = "rules", "expectations"


class Step(NamedTuple):
    """One task on one split, or on all of them if `split` is None."""

    table: str
    task: Task
    split: str | None


def built_in_checks() -> dict[str, Check]:
    return {task.name: task for table in TABLES for task in table.tasks if isinstance(task, Check)}


def tables_of(contract: Contract) -> list[Table]:
    """The tables that have something to do under this contract."""
    expectations = tuple(expectation_check(*item) for item in contract.expectations.items())
    own = (
        Table(
            _RULES,
            "Rows selected by the contract's SQL rules.",
            tuple(map(rule_check, contract.rules, contract.rules.values())),
        ),
        Table(_EXPECTATIONS, "Rows that fail the contract's Great Expectations expectations.", expectations),
    )
    return [table for table in (*TABLES, *own) if any(task.splits(contract) for task in table.tasks)]


def steps_of(contract: Contract, only: Collection[str] = ()) -> list[Step]:
    """What an audit does, in order. `only` names checks and tables; a check brings its figures."""
    return [
        Step(table.name, task, split)
        for table in tables_of(contract)
        for task in table.tasks
        if not only or table.name in only or (task.beside if isinstance(task, Measure) else task.name) in only
        if not (isinstance(task, Measure) and task.costly and is_off(contract, task.beside or ""))
        for split in task.splits(contract)
    ]


def is_off(contract: Contract, check: str) -> bool:
    return contract.settings(check).severity == "off"


def check_selection(contract: Contract, only: Collection[str]) -> None:
    known = [*built_in_checks(), *contract.rules, *contract.expectations, *(table.name for table in TABLES)]
    for name in only:
        if name not in (*known, _RULES, _EXPECTATIONS):
            raise ContractError(f"--only: there is no check or table '{name}'. {nearest(name, known)}")
    steps = steps_of(contract, only)
    if only and not any(isinstance(step.task, Check) and not is_off(contract, step.task.name) for step in steps):
        raise ContractError(
            f"--only: the contract calls for none of {listed(only)}, so nothing would be checked. "
            "`corpus-audit checks NAME` says what a check needs."
        )


def review(contract: Contract) -> Iterator[Mistake]:
    """The mistakes in a contract's `checks` and `rules`, and in the names of its expectations."""
    checks = built_in_checks()
    taken = {*checks, *(table.name for table in TABLES), _RULES, _EXPECTATIONS}
    for section, names in ((_RULES, contract.rules), (_EXPECTATIONS, contract.expectations)):
        for name in names:
            if name in taken or "," in name:
                yield Mistake((section, name), "this name has a comma, or is taken by another check. Choose another.")
            taken.add(name)
    for name, sql in contract.rules.items():
        if problem := rule_mistake(sql):
            yield Mistake((_RULES, name), problem)
    checks |= {task.name: task for table in tables_of(contract) for task in table.tasks if isinstance(task, Check)}
    for name, settings in contract.checks.items():
        if name not in checks:
            yield Mistake(("checks", name), f"unknown check '{name}'. {nearest(name, checks)}")
            continue
        options = ("severity", *checks[name].options)
        for option in sorted(settings.model_fields_set - set(options)):
            yield Mistake(("checks", name, option), f"{name} does not take this. It takes: {listed(options)}.")
        for role in settings.per:
            if role not in contract.roles():
                yield Mistake(("checks", name, "per"), f"no column has the role '{role}'. Name one in columns.{role}.")


def full_review(contract: Contract) -> Iterator[Mistake]:
    """All of `review`, and the expectations themselves, which takes the seconds that their library needs to load."""
    yield from review(contract)
    for name, expectation in contract.expectations.items():
        if problem := expectation_mistake(expectation):
            yield Mistake((_EXPECTATIONS, name), problem)
