"""Every installed check and measure. A package names its module under the entry point `corpus_audit.checks`."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.specs import CheckSpec, ContractReview, SpecFactory, StepSpec
from corpus_audit.errors import AuditError
from corpus_audit.store.keys import CHECKING_LAYERS, code_digest, digest, folder_digest

ENTRY_POINT = "corpus_audit.checks"


class Registry(NamedTuple):
    specs: list[StepSpec]
    factories: list[SpecFactory]
    reviews: list[ContractReview]
    code: str
    """A hash of all the code that computes their results."""


@cache
def registry() -> Registry:
    """The specs and factories that stand at the top level of the entry points' modules and of their submodules."""
    found: dict[int, StepSpec | SpecFactory | ContractReview] = {}
    code = [code_digest(CHECKING_LAYERS)]
    for entry in sorted(entry_points(group=ENTRY_POINT), key=lambda entry: (entry.value != ENTRY_POINT, entry.value)):
        try:
            root = entry.load()
            values = [value for module in _modules(root) for value in vars(module).values()]
        except Exception as error:  # A package of checks can raise anything as it is imported.
            problem = f"The checks in {entry.value} cannot be loaded: {error!r}. Mend or uninstall them."
            raise AuditError(problem) from error
        found |= {id(value): value for value in values if isinstance(value, StepSpec | SpecFactory | ContractReview)}
        file = Path(root.__file__)
        code.append(folder_digest(file.parent) if hasattr(root, "__path__") else file.read_text(encoding="utf-8"))
    if not found:
        raise AuditError("No checks are registered, so corpus-audit is not installed whole. Install it with pip.")
    specs = [spec for spec in found.values() if isinstance(spec, StepSpec)]
    names = [spec.name for spec in specs]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise AuditError(f"Two installed checks are called '{twice[0]}'. Rename or uninstall one.")
    factories = [factory for factory in found.values() if isinstance(factory, SpecFactory)]
    reviews = [review for review in found.values() if isinstance(review, ContractReview)]
    return Registry(_in_order(specs), factories, reviews, digest(code))


def installed_checks() -> dict[str, CheckSpec]:
    """The checks that do not come from a contract, by name."""
    return {spec.name: spec for spec in registry().specs if isinstance(spec, CheckSpec)}


def specs_of(contract: Contract) -> list[StepSpec]:
    """The installed specs and those that are made from this contract, each after those whose results it reads."""
    made = [spec for factory in registry().factories for spec in factory.make(contract)]
    return _in_order([*made, *registry().specs])


def _in_order(specs: list[StepSpec]) -> list[StepSpec]:
    ordered: dict[int, StepSpec] = {}

    def place(spec: StepSpec) -> None:
        if id(spec) in ordered:
            return
        for other in specs if spec.reads_results else []:
            if other is not spec and other.provides in (*spec.requires, *spec.optional):
                place(other)
        ordered[id(spec)] = spec

    for spec in sorted(specs, key=lambda spec: (spec.group.rank, spec.group.name)):
        place(spec)
    return list(ordered.values())


def _modules(root: ModuleType) -> Iterator[ModuleType]:
    yield root
    for module in pkgutil.iter_modules(getattr(root, "__path__", [])):
        yield from _modules(import_module(f"{root.__name__}.{module.name}"))
