"""Audit a data set from Python. The command line is a thin layer over this."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus_audit.changes.diff import CHANGES_FILE
from corpus_audit.contract.loading import SUFFIXES, load_contract, make_contract
from corpus_audit.contract.locations import absolute, hub_repo, short_name, viewer_config
from corpus_audit.contract.names import legal_names
from corpus_audit.contract.parts import Part
from corpus_audit.contract.schema import Contract
from corpus_audit.discovery.inference import infer_contract
from corpus_audit.engine.audit import Audit, read_audit
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.plugins import specs_of
from corpus_audit.engine.registry import check_selection, full_review
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError, ContractError, UnreadableError, listed
from corpus_audit.notifications.sending import notify_of
from corpus_audit.operations.standing import standing_source
from corpus_audit.progress import progress
from corpus_audit.report.publishing import publish, report_files, side_of
from corpus_audit.report.workbook import WORKBOOK_FILE, write_workbook
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import AcceptedBatch, Fault, Figure, Finding, InputSnapshot, Verdict

if TYPE_CHECKING:
    import pandas as pd

Location = str | os.PathLike[str]
Frames = Mapping[str, Any]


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
        return self.report.verdict

    @property
    def problems(self) -> list[str]:
        """Why the verdict is `unreadable` or `error`."""
        return [problem.message for problem in self.report.problems]

    @cached_property
    def checks(self) -> "pd.DataFrame":
        import pandas as pd

        columns = [name for name in CheckOutcome.model_fields if name != "examples"]
        return pd.DataFrame(list(map(dict, self.report.checks)), columns=columns).astype({"count": "Int64"})

    @cached_property
    def figures(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([figure.model_dump() for figure in self.report.figures], columns=list(Figure.model_fields))

    @cached_property
    def findings(self) -> "pd.DataFrame":
        """Every offending row of every check, waived ones too."""
        import pandas as pd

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
        """Copy the reports into a folder."""
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            # What an earlier audit left in the folder would be read as this one's.
            for stale in self._optional_files():
                Path(folder, stale).unlink(missing_ok=True)
            copies = [Path(shutil.copyfile(file, Path(folder, file.name))) for file in self.files]
            if not self.report.partial:
                return copies
            with open_audit(self.store, side_of(self.store, self.key).manifest) as opened:
                write_workbook(self.report, opened, Path(folder))
            return [*copies, Path(folder, WORKBOOK_FILE)]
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


def audit(
    target: Location | Frames,
    *,
    source: Location | Frames | None = None,
    only: str | Sequence[str] = (),
    config: str | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
) -> AuditResult:
    """Audit a contract, given as a file or a dict; or, with an inferred one, a folder, file, archive, Hub repo,
    `DatasetDict` or dict of DataFrames.

    `source` is another delivery for the same contract. `only` names checks or tables. Without a contract, `config`
    picks a config of the data set card and `columns` sets roles. A mistake in any of them raises `AuditError`;
    bad data never raises, and shows in the verdict.
    """
    store = Store()
    try:
        contract = resolve(target, store, source=source, config=config, columns=columns)
    except UnreadableError as error:
        return _unreadable(os.fspath(target) if isinstance(target, str | os.PathLike) else "frames", error, store)
    return run(contract, store, only)


def resolve(
    target: Location | Frames,
    store: Store,
    *,
    source: Location | Frames | None = None,
    config: str | None = None,
    columns: Mapping[str, Any] | None = None,
) -> Contract:
    """The contract that a target stands for."""
    if is_contract(target) and (config or columns):
        raise ContractError("--config and --column are for a target with no contract. Set them in the contract.")
    if is_contract(target) and isinstance(target, Mapping):
        contract = make_contract(_with_defaults(target, source), Path.cwd(), full_review)
    elif is_contract(target):
        path = Path(str(target)).expanduser()
        contract = load_contract(path, full_review)
        store.history(contract.name).note_origin(contract, path)
        if source is None:
            contract = contract.with_source(standing_source(contract, store))
    elif isinstance(target, str | os.PathLike):
        location = os.fspath(target)
        contract = infer_contract(absolute(location, Path.cwd()), store, config or viewer_config(location), columns)
    else:
        folder, files = _stored(target, store)
        contract = infer_contract(folder, store, config, columns, files)
    return contract if source is None else with_source(contract, source, store)


def run(contract: Contract, store: Store, only: str | Sequence[str] = (), notify: bool = False) -> AuditResult:
    only = [name.strip() for name in (only.split(",") if isinstance(only, str) else only) if name.strip()]
    check_selection(contract, only)
    if only and notify:
        raise ContractError("--notify needs a whole audit, since only that can accept a delivery. Leave out --only.")
    history = store.history(contract.name)
    history.remember(contract)
    result = _materialized(contract, store, only)
    if notify:
        entry = next(entry for entry in reversed(history.deliveries()) if entry.audit == result.key)
        notify_of(contract, store, entry)
    return result


def run_unlogged(
    contract: Contract, store: Store, purpose: str, only: Sequence[str] = (), batches: list[AcceptedBatch] | None = None
) -> AuditResult:
    """An audit under a name of its own, so that neither the data set's history nor its assets in the UI change.

    It is a batch only if it is given the earlier ones.
    """
    changed = {"name": f"{contract.name} ({purpose})"} | ({"deliveries": "replace"} if batches is None else {})
    return _materialized(contract.model_copy(update=changed), store, only, aside=batches or [])


def _materialized(
    contract: Contract, store: Store, only: Sequence[str], aside: list[AcceptedBatch] | None = None
) -> AuditResult:
    progress.info("Starting")
    from corpus_audit.assets.keys import UNLOGGED_TAG
    from corpus_audit.assets.launching import materialize

    key = materialize(
        contract, store, only, {} if aside is None else {UNLOGGED_TAG: json.dumps(list(map(dict, aside)))}
    )
    return AuditResult(key, contract, read_audit(store, key), store)


def _unreadable(location: str, error: UnreadableError, store: Store) -> AuditResult:
    """The audit of a delivery for which no contract could be inferred. It has only the fault."""
    settings = {"name": short_name(location) or "data", "source": location, "splits": {"all": "**"}}
    contract = Contract.model_validate(settings | {"columns": {"text": "text"}})
    pin = InputSnapshot(source=location, fault=Fault.of(error))
    store.pins.put(pin_key := digest(pin), pin)
    key, report, _ = publish(Plan(contract, pin_key, store), [], logged=False)
    return AuditResult(key, contract, report, store)


def _with_defaults(settings: Mapping[str, Any], source: Location | Frames | None) -> dict[str, Any]:
    """A contract in a dict need not name the source that is given beside it, nor the splits of a dict of frames."""
    defaults: dict[str, Any] = {} if source is None else {"source": "."}
    if not isinstance(source, str | os.PathLike | None):
        defaults["splits"] = dict.fromkeys(source if isinstance(source, Mapping) else ["train"], "frame")
    return defaults | dict(settings)


def is_contract(target: object) -> bool:
    """Whether the target is a contract's file or its settings, and not data."""
    if isinstance(target, Mapping):
        return isinstance(target.get("columns"), Mapping) or isinstance(target.get("name"), str)
    if not isinstance(target, str | os.PathLike):
        return False
    return os.fspath(target).lower().endswith(SUFFIXES) and not hub_repo(os.fspath(target))


def _stored(frames: Any, store: Store) -> tuple[str, dict[str, str]]:
    from corpus_audit.sources.frames import store_frames

    folder, files = store_frames(frames if isinstance(frames, Mapping) else {"train": frames}, store)
    return str(folder), files


def with_source(contract: Contract, source: Location | Frames, store: Store) -> Contract:
    if isinstance(source, str | os.PathLike):
        return contract.with_source(absolute(os.fspath(source), Path.cwd()))
    folder, files = _stored(source, store)
    delivered = [name for name in contract.splits if not contract.is_owners(name)]
    if set(delivered) != set(files):
        raise ContractError(f"The contract has the splits {listed(delivered)}, and the source {listed(files)}.")
    kept = {"unnest", "blind", "private"}
    splits = contract.splits | {
        name: [Part(files=[files[name]], **contract.splits[name][0].model_dump(include=kept))] for name in delivered
    }
    return contract.model_copy(update={"source": folder, "splits": splits})
