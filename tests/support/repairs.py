"""Repaired copies of small deliveries."""

import csv
import io
import shutil
import zipfile

from corpus_audit import api
from corpus_audit.engine.plan import Plan
from corpus_audit.repair.choosing import RepairOptions
from corpus_audit.repair.copying import write_repaired
from corpus_audit.repair.log import LOG_FILE
from support.deliveries import run_checks, stored_inputs


def planned(work, files, **settings):
    """A plan whose splits are in the store, and on which `contamination` has run if the contract calls for it."""
    contract, store = api.resolve(work.contract(files, **settings), work.store), work.store
    key = stored_inputs(contract, store)
    if contract.benchmarks:
        run_checks(contract, key, store, ["contamination"])
    return Plan(contract, key, store)


def fixed(work, files, duplicates=True, leaked="earlier", mask=False, **settings):
    """The given files as they are in the repaired copy, which is written to `copy`, and what was done."""
    plan, out = planned(work, files, **settings), work.folder / "copy"
    shutil.rmtree(out, ignore_errors=True)
    repairs = write_repaired(plan, out, RepairOptions(duplicates, leaked, mask))
    return {name: (out / name).read_bytes() for name in files if (out / name).exists()}, repairs


def logged(folder, *columns):
    with (folder / LOG_FILE).open(encoding="utf-8-sig") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def unzipped(content):
    """All the bytes in a zip, such as a workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))
