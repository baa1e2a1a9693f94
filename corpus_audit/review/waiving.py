"""Add findings to the owner's file of waivers."""

import csv
import datetime
import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.stored import OpenAudit
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.readers.batches import fold_header
from corpus_audit.store.records import Waiver


class Waived(NamedTuple):
    added: list[str]
    already: int
    """How many of the chosen findings had a waiver before."""


def checks_to_waive(contract: Contract, findings: Collection[str], checks: Collection[str], reason: str) -> list[str]:
    """The checks that have to run to find these findings and all those of these checks."""
    if not contract.waivers:
        raise ContractError("The contract names no file for waivers. Add the line `waivers: waivers.csv` to it.")
    if not (findings or checks):
        raise ContractError("Say what to waive: --finding ID, from findings.csv, or --check NAME.")
    if not reason.strip():
        raise ContractError("--reason is blank. Say why the findings are acceptable.")
    owners = {finding: Waiver(finding=finding).check for finding in findings}
    if malformed := [finding for finding, check in owners.items() if not check]:
        raise ContractError(f"{listed(malformed)} is no finding's id. The column `finding` of findings.csv has them.")
    names = list(dict.fromkeys([*checks, *owners.values()]))
    if "review" in names:
        raise ContractError("A reviewer's verdict cannot be waived. Raise review.max_error, or `accept` the delivery.")
    return names


def waive(opened: OpenAudit, path: Path, findings: Collection[str], checks: Collection[str], reason: str) -> Waived:
    """Write a line for each of these findings, and each of these checks' findings. An unknown id writes nothing."""
    found: dict[str, bool] = {}
    if opened.files:
        sql = f"""
            select finding, waived from {opened.finding_ids()}
            where finding in (select unnest($findings::varchar[])) or list_contains($checks::varchar[], check_name)
        """
        found = dict(opened.context.fetch(sql, findings=list(findings), checks=list(checks)))
    if unknown := [finding for finding in findings if finding not in found]:
        raise ContractError(
            f"The delivery has no finding {listed(unknown)}, so nothing was waived. "
            "Its row may have changed, or it may be of another delivery, which --source names."
        )
    added = [finding for finding, is_waived in found.items() if not is_waived]
    if added:
        # A spreadsheet would run a reason that starts as a formula does.
        reason = re.sub(r"^(?=[=+@-])", "'", " ".join(reason.split()))
        today = datetime.date.today().isoformat()
        _append(path, [Waiver(finding=finding, reason=reason, date=today) for finding in added])
    return Waived(added, len(found) - len(added))


def _append(path: Path, waivers: list[Waiver]) -> None:
    """Add waivers to the file, in its own columns, delimiter and line ends. Its lines stay as they are."""
    try:
        old = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        header = old.strip().partition("\n")[0] or ",".join(Waiver.model_fields)
        delimiter, line_end = max(",;\t", key=header.count), "\r\n" if "\r\n" in old else "\n"
        columns = list(map(fold_header, next(csv.reader([header], delimiter=delimiter))))
        new = io.StringIO()
        writer = csv.DictWriter(new, columns, extrasaction="ignore", delimiter=delimiter, lineterminator=line_end)
        if not old.strip():
            writer.writeheader()
        elif not old.endswith("\n"):
            new.write(line_end)
        writer.writerows(map(dict, waivers))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(new.getvalue().encode())
    except OSError as error:
        raise AuditError(f"{path} cannot be written: {error.strerror}.") from None
