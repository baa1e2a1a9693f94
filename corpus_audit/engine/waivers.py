"""Read the owner's file of waivers."""

import re
from pathlib import Path

from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.parts import Files
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.splits import stored_rows
from corpus_audit.errors import ContractError
from corpus_audit.readers.attached import read_attached
from corpus_audit.sources.attached import pin_attached
from corpus_audit.store.database import connect, identifier
from corpus_audit.store.home import Store
from corpus_audit.store.records import Waiver

_FINDING_ID = re.compile(r".+-[0-9a-f]{12}")


def refuse_delivered(contract: Contract, key: str, path: Path) -> None:
    """Raise if one of the owner's files lies inside the delivery, which could then excuse itself."""
    if contract.source and not hub_repo(contract.source) and path.resolve().is_relative_to(contract.source):
        raise ContractError(f"{key}: {path} lies inside the delivery, so it is not obeyed. Keep it in another folder.")


def read_waivers(contract: Contract, store: Store) -> list[Waiver]:
    """The waivers in the contract's file. A file that does not exist yet has none."""
    if not contract.waivers:
        return []
    path = Path(contract.waivers)
    refuse_delivered(contract, "waivers", path)
    if not path.exists():
        return []
    files, fields = Files(files=[str(path)], format="csv"), list(Waiver.model_fields)
    record, folder = read_attached("waivers", files, pin_attached(files), fields, store)
    if not record.rows:
        return []
    if "finding" not in record.stored_as:
        raise ContractError(f"waivers: {path} has no column 'finding'. Its first line must be: {','.join(fields)}")
    cells = ", ".join(
        f"trim(coalesce({identifier(stored)}, '')) as {name}" for name, stored in record.stored_as.items()
    )
    with connect(store.scratch) as database:
        rows = database.sql(f"select {cells}, _line from {stored_rows(record, folder)} order by _row").to_arrow_table()
    waivers = []
    for row in rows.to_pylist():
        if row["finding"].lstrip("\ufeff") == "finding":
            continue  # The header of a second file that was appended.
        if not _FINDING_ID.fullmatch(row["finding"]):
            raise ContractError(
                f"waivers: {path}, line {row['_line']}: this is no finding's id. findings.csv has them."
            )
        waivers.append(Waiver.model_validate(row))
    return waivers
