"""An audit's reports, read as their users' programs read them."""

import csv
import zipfile

import openpyxl

from support.deliveries import texts

AWKWARD = [
    "=1+1",
    '<script>alert(1)</script><img src="x.png">',
    "@SUM(A1) ![x](x.png) | `y`",
    "bell\x07 \x00 ]]> &amp; _x0041_ <!--",
    "RT @user: الغرفة 12 نظيفة wifi!",
    "ق" * 40_000,
    "😀" * 20_000,
]


def awkward_audit(work):
    """An audit whose texts, labels and names all look like markup, formulas or control codes."""
    rows = texts(*AWKWARD, y=AWKWARD)
    files, splits = {"a.jsonl": rows, "b.jsonl": rows}, {"<b>a</b>": "a.jsonl", "=b\x1b": "b.jsonl"}
    settings = {"columns": {"text": "text", "label": "y"}, "rules": {"<i>[`r`]/*": "from rows"}}
    only = ["readable", "leakage", "labels", "rules"]
    return work.audit(files, only, name=AWKWARD[1], splits=splits, **settings)


def reports(audit, folder="out"):
    """The saved reports, by name."""
    return {path.name: path for path in audit.result.save(folder)}


def sheet(path, title):
    header, *rows = openpyxl.load_workbook(path)[title].iter_rows(values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def all_text(path):
    """Every byte of a file, or of each member of a workbook."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode(errors="replace") for name in book.namelist())
