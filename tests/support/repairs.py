"""Repaired copies of small deliveries."""

import csv
import io
import shutil
import zipfile

from corpus_audit.cli.reading import current_plan
from corpus_audit.repair.choosing import RepairOptions
from corpus_audit.repair.copying import write_repaired
from corpus_audit.repair.log import LOG_FILE


def fixed(work, files, duplicates=True, leaked="earlier", mask=False, **settings):
    """The given files as they are in the repaired copy, which is written to `copy`, and what was done."""
    only = ["readable", "contamination"] if "benchmarks" in settings else ["readable"]
    result, out = work.audit(files, only=only, **settings).result, work.folder / "copy"
    shutil.rmtree(out, ignore_errors=True)
    plan = current_plan(result.contract, work.store, result.report.revision)
    repairs = write_repaired(plan, out, RepairOptions(duplicates, leaked, mask))
    return {name: (out / name).read_bytes() for name in files if (out / name).exists()}, repairs


def logged(folder, *columns):
    with (folder / LOG_FILE).open(encoding="utf-8-sig") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def unzipped(content):
    """All the bytes in a zip, such as a workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))
