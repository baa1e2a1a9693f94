"""Make a contract from a YAML file or from settings, and refuse one that has mistakes."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from corpus_audit.contract.consistency import Place, ValidationIssue, inconsistencies
from corpus_audit.contract.paths import with_absolute_paths
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.validation import issues_of, message_of
from corpus_audit.contract.yaml_values import read_yaml
from corpus_audit.errors import ContractError

SUFFIXES = (".yaml", ".yml")
_MAX_MISTAKES_SHOWN = 10

Review = Callable[[Contract], Iterable[ValidationIssue]]


def load_contract(path: Path, review: Review) -> Contract:
    """Return the contract in a file. `review` finds the mistakes that only a higher layer can see."""
    settings, lines = read_yaml(path)
    return make_contract(settings, path.parent, review, str(path), lines)


def make_contract(
    settings: Any, base: Path, review: Review, origin: str = "The contract", lines: Mapping[Place, int] | None = None
) -> Contract:
    """Return the contract that these settings describe, with its paths made absolute from the folder `base`."""
    if not isinstance(settings, Mapping):
        raise ContractError(f"{origin} must hold the keys name, source, splits and columns.")
    try:
        contract = Contract.model_validate(settings)
        mistakes = list(inconsistencies(contract)) or list(review(contract))
    except ValidationError as error:
        mistakes = list(issues_of(error))
    if mistakes:
        raise ContractError(
            "\n".join(message_of(mistake, origin, lines or {}) for mistake in mistakes[:_MAX_MISTAKES_SHOWN])
        )
    return with_absolute_paths(contract, base)
