"""Small deliveries, and audits of them. All rows in the tests are model-written."""

import csv
import io
import json
import subprocess
import sys
import traceback
from contextlib import closing
from itertools import groupby
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit import api
from corpus_audit.contract.loading import make_contract
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of
from corpus_audit.engine.running import run_steps
from corpus_audit.engine.shared_context import SharedContext
from corpus_audit.engine.steps import pin_inputs, store_split
from corpus_audit.engine.validation import check_selection, review
from corpus_audit.errors import AuditError
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.splits import read_split
from corpus_audit.report.publishing import publish
from corpus_audit.sources.pinning import pin_sources
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault

COMMAND = str(Path(sys.executable).with_name("corpus-audit"))


def encoded(name, rows):
    """Rows, as dicts, in the format that the name asks for."""
    suffix, out = Path(name).suffix, io.BytesIO()
    header = list(dict.fromkeys(key for row in rows for key in row))
    table = [header, *([row.get(key) for key in header] for row in rows)]
    if suffix in (".csv", ".tsv"):
        text = io.StringIO()
        csv.writer(text, delimiter="," if suffix == ".csv" else "\t").writerows(table)
        return text.getvalue().encode()
    if suffix == ".jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    if suffix == ".json":
        return json.dumps(rows, ensure_ascii=False, indent=1).encode()
    if suffix == ".parquet":
        pq.write_table(pa.table({key: [row.get(key) for row in rows] for key in header}), out)
        return out.getvalue()
    return workbook({"Sheet1": table})


def workbook(sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def texts(*values, **columns):
    return [{"text": text} | {name: cells[n] for name, cells in columns.items()} for n, text in enumerate(values)]


def stored_fault(error):
    """A crash shows its traceback in the output of a failing test."""
    if not isinstance(error, AuditError):
        traceback.print_exception(error)
    return Fault.of(error)


def stored_inputs(contract, store):
    """Pin a contract's inputs and store its splits. Return the key of the pin."""
    pin = pin_inputs(contract, store, stored_fault)
    store.pins.put(pin_key := digest(pin), pin)
    for split in contract.splits:
        store_split(Plan(contract, pin_key, store), split, stored_fault)
    return pin_key


def run_checks(contract, pin_key, store, only):
    with closing(SharedContext()) as shared:
        for _, steps in groupby(steps_of(contract, only), key=lambda step: step.table):
            run_steps(Plan(contract, pin_key, store), list(steps), stored_fault, shared, is_whole_audit=not only)


class Audited:
    def __init__(self, result):
        self.result, self.verdict = result, result.verdict
        self.checks = {(check.name, check.split): check for check in result.report.checks}
        self.figures = {(figure.name, figure.split, figure.slice): figure.value for figure in result.report.figures}

    def status(self, name, split=None):
        return self.checks[name, split].status

    def figure(self, name, split=None, slice=None):
        return self.figures[name, split, slice]

    def found(self, check, *columns):
        """The given columns of a check's findings, with None for what is missing."""
        rows = self.result.findings.query("check == @check")[list(columns)].astype(object)
        rows = rows.where(rows.notna(), None)
        return [row if len(columns) > 1 else row[0] for row in rows.itertuples(index=False, name=None)]

    def flagged(self):
        return {key: check.status for key, check in self.checks.items() if check.status not in ("pass", "skipped")}


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    @property
    def store(self):
        return Store()

    def write(self, files, under="data"):
        for name, content in files.items():
            path = self.folder / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            content = content.encode() if isinstance(content, str) else content
            path.write_bytes(content if isinstance(content, bytes) else encoded(name, content))
        return self.folder / under

    def contract(self, files, **settings):
        """Write the files and a contract for them. By default each file is a split, named by its stem."""
        self.write(files)
        splits = {name.partition(".")[0]: name for name in files}
        settings = {"name": "set", "source": "data", "splits": splits, "columns": {"text": "text"}} | settings
        (self.folder / "contract.yaml").write_text(json.dumps(settings, ensure_ascii=False, indent=1))
        return self.folder / "contract.yaml"

    def audit(self, files, only=(), **settings):
        """Write a contract for the files, and audit it in the engine. Name in `only` the checks under test."""
        return self.audit_target(self.contract(files, **settings), only)

    def audit_target(self, target, only=(), **options):
        """As `corpus_audit.audit`, with the engine's steps called in turn, and no Dagster run."""
        store, only = self.store, only.split(",") if isinstance(only, str) else only
        contract = api.resolve(target, store, **options)
        check_selection(contract, only)
        history = store.history(contract.name)
        history.remember(contract)
        pin_key = stored_inputs(contract, store)
        history.note_pin(pin_key)
        run_checks(contract, pin_key, store, only)
        key, audit, _ = publish(Plan(contract, pin_key, store), only, logged=True)
        return Audited(api.AuditResult(key, contract, audit, store))

    def read(self, name, content, columns=None, **part):
        """One file's rows and rejected lines, as the store has them."""
        self.write({name: content})
        settings = {
            "name": "set",
            "source": "data",
            "splits": {"train": part if "lines" in part else {"files": name} | part},
        }
        contract = make_contract(settings | {"columns": columns or {"text": "text"}}, self.folder, review)
        inputs = SplitInputs.of(contract, pin_sources(contract, self.store), "train")
        record, folder = read_split(inputs, self.store), self.store.splits.folder(inputs.key)

        def stored(stem):
            return [row for path in sorted(folder.glob(f"{stem}-*")) for row in pq.ParquetFile(path).read().to_pylist()]

        rows = stored("rows")
        cells = [{name: row.get(name) for name in record.columns} for row in rows]
        return cells, [row["_line"] for row in rows], {reject["line"]: reject["reason"] for reject in stored("rejects")}

    def run(self, *arguments, env=None):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=180, env=env
        )
        assert "Traceback" not in done.stderr
        return done
