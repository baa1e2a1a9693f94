"""A finished audit, as data frames and as files."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_audit.api.targets import Location
from corpus_audit.changes.diff import CHANGES_FILE
from corpus_audit.contract.names import legal_names
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.plugins import specs_of
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError
from corpus_audit.report.publishing import report_files, side_of
from corpus_audit.report.workbook import write_workbook
from corpus_audit.store.home import Store
from corpus_audit.store.records import Verdict
from corpus_audit.store.results import Figure, Finding

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class AuditResult:
    """A finished audit."""

    key: str
    contract: Contract
    report: Audit
    """All that audit.json holds."""
    store: Store

    @property
    def verdict(self) -> Verdict:
        """The worst outcome of any check: pass, warn, fail, unreadable or error."""
        return self.report.verdict

    @property
    def problems(self) -> list[str]:
        """Why the verdict is `unreadable` or `error`."""
        return [problem.message for problem in self.report.problems]

    @cached_property
    def checks(self) -> pd.DataFrame:
        """A row for each check on each split, with its status and count."""
        import pandas as pd

        columns = [name for name in CheckOutcome.model_fields if name != "examples"]
        return pd.DataFrame(list(map(dict, self.report.checks)), columns=columns).astype({"count": "Int64"})

    @cached_property
    def figures(self) -> pd.DataFrame:
        """A row for each figure, by split and slice."""
        import pandas as pd

        return pd.DataFrame([figure.model_dump() for figure in self.report.figures], columns=list(Figure.model_fields))

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Every offending row of every check, waived ones too."""

        with open_audit(self.store, side_of(self.store, self.key).manifest) as opened:
            columns = ", ".join(Finding.model_fields)
            found = opened.context.database.sql(
                f'select check_name as "check", {columns} from {opened.findings()}'
            ).df()
        typed: pd.DataFrame = found.astype({"line": "Int64", "partner_line": "Int64"})
        return typed

    @property
    def files(self) -> list[Path]:
        """The reports, in the store."""
        return report_files(self.store, self.key)

    def save(self, folder: Location) -> list[Path]:
        """Copy the reports into a folder, and return the paths of the copies."""
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            # What an earlier audit left in the folder would be read as this one's.
            for stale in self._optional_files():
                Path(folder, stale).unlink(missing_ok=True)
            copies = [Path(shutil.copyfile(file, Path(folder, file.name))) for file in self.files]
            if not self.report.partial:
                return copies
            with open_audit(self.store, side_of(self.store, self.key).manifest) as opened:
                written = write_workbook(self.report, opened, Path(folder))
            return [*copies, *written]
        except OSError as error:
            raise AuditError(
                f"The reports cannot be written to {folder}: {error.strerror}. Choose another folder."
            ) from None

    def _optional_files(self) -> list[str]:
        """Return the names of the reports that only some audits write. A file such as findings-mine.csv is a user's."""
        checks = legal_names(spec.name for spec in specs_of(self.contract) if isinstance(spec, CheckSpec))
        return [CHANGES_FILE, *(f"findings-{name}.csv" for name in checks.values())]

    def __repr__(self) -> str:
        return f"<AuditResult {self.contract.name}: {self.verdict}>"
