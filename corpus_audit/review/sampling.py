"""Write a sample for a reviewer."""

from pathlib import Path
from typing import NamedTuple

from corpus_audit.checks.review.sheets import read_opinions
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.waivers import refuse_delivered
from corpus_audit.errors import AuditError, ContractError
from corpus_audit.review.cells import shown_rows
from corpus_audit.review.drawing import draw
from corpus_audit.review.workbook import sample_workbook


class SampleOptions(NamedTuple):
    rows: int
    seed: str | None = None
    """The default is the delivery's revision. A vendor who polishes the rows that it would draw changes the draw."""
    more: bool = False
    """Leave out the rows that have a verdict in the contract's sheets."""
    with_private: bool = False


def refuse_sheet(contract: Contract, out: Path, options: SampleOptions) -> None:
    """Raise if a sample cannot be drawn into `out` with these options."""
    if not contract.splits:
        raise ContractError("The contract has no splits, so there are no rows to draw.")
    if out.suffix.lower() != ".xlsx":
        raise ContractError(f"--out {out}: the sample is a workbook. End its name in .xlsx.")
    if out.exists():
        raise ContractError(f"{out} exists, and may hold a reviewer's work. Choose another name with --out.")
    if options.more and not contract.review:
        raise ContractError("--more leaves out the rows of the contract's review.sheets, and it names none.")
    refuse_delivered(contract, "--out", out)


def write_sample(context: CheckContext, out: Path, options: SampleOptions) -> int:
    """Draw a sample into the workbook `out`, and return its number of rows."""
    seed = str(context.pin.revision) if options.seed is None else options.seed
    drawn = draw(context, options.rows, seed, options.with_private, read_opinions(context) if options.more else ())
    content = sample_workbook(shown_rows(context, list(drawn)), list(drawn.values()))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content)
    except OSError as error:
        raise AuditError(f"{out} cannot be written: {error.strerror}. Choose another name with --out.") from None
    return len(drawn)
