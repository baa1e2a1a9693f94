"""The mistakes in what a contract, or `--only`, says of the checks."""

from collections.abc import Collection, Iterator

from pydantic import ValidationError

from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.validation import problem_of
from corpus_audit.engine.plugins import installed_checks, registry, specs_of
from corpus_audit.engine.registry import steps_of
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.errors import ContractError, listed, nearest

_CONTRACT_GROUPS = ("rules", "expectations")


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
