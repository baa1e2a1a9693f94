"""What a rule or an expectation does about a column that is not there."""

from collections.abc import Iterable

from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.errors import ContractError, listed


def no_such_column(key: str, split: Split, missing: Iterable[str]) -> Exception:
    """A blind split may lack what a check of the answers reads. Anywhere else it is a mistake."""
    if split.record.blind:
        return SkipError(f"the split is blind, and has no column {listed(missing)}")
    return ContractError(
        f"{key}: the split '{split.name}' has no column {listed(missing)}. "
        f"Its columns are: {listed(split.record.columns, 60)}. Correct the name in the contract."
    )
