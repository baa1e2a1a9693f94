"""Reading each format into the store, beside DuckDB or calamine writing the same file to Parquet. Start-up aside."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from generate import CONTRACT, delivery
from python_calamine import CalamineWorkbook
from timing import ROUNDS, report
from xlsxwriter import Workbook

from corpus_audit.contract.loading import load_contract
from corpus_audit.engine.validation import review
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.splits import read_split
from corpus_audit.sources.pinning import pin_sources
from corpus_audit.store.home import Store

# For each suffix, how DuckDB writes it and reads it.
FORMATS = {
    "csv": ("(format csv)", "read_csv"),
    "quoted.csv": ("(format csv, force_quote *)", "read_csv"),
    "csv.gz": ("(format csv)", "read_csv"),
    "tsv": ("(format csv, delimiter '\t')", "read_csv"),
    "jsonl": ("(format json)", "read_json"),
    "json": ("(format json, array true)", "read_json"),
    "parquet": ("(format parquet)", "read_parquet"),
    "xlsx": ("", ""),
}


def sample(rows: int, suffix: str) -> Path:
    folder = delivery(max(rows, 1_000_000 if rows > 10_000 else 0))
    path = folder / "formats" / f"{rows}.{suffix}"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        query = f"select id, text, label, dialect from read_json('{folder}/t*.jsonl') limit {rows}"
        if suffix == "xlsx":
            with Workbook(path) as workbook:
                sheet, table = workbook.add_worksheet(), duckdb.sql(query)
                for number, row in enumerate([table.columns, *table.fetchall()]):
                    sheet.write_row(number, 0, row)
        else:
            duckdb.sql(f"copy ({query}) to '{path}' {FORMATS[suffix][0]}")
    return path


def ours(path: Path, scratch: Path) -> Callable[[], int]:
    text = CONTRACT.format(suffix="").replace("source: .", f"source: {json.dumps(str(path))}")
    (scratch / "contract.yaml").write_text(text.replace("train: train., test: test.", f"train: {path.name}"))
    contract, store = load_contract(scratch / "contract.yaml", review), Store(scratch / "home")
    inputs = SplitInputs.of(contract, pin_sources(contract, store), "train")
    return lambda: read_split(inputs, store).rows


def theirs(path: Path, scratch: Path) -> Callable[[], int]:
    def with_duckdb() -> int:
        reader = FORMATS[path.name.partition(".")[2]][1]
        with duckdb.connect() as database:
            return database.execute(f"copy (from {reader}('{path}')) to '{scratch}/out.parquet'").fetchall()[0][0]

    def with_calamine() -> int:
        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        pq.write_table(pa.table(list(map(pa.array, zip(*rows, strict=True))), names=header), scratch / "out.parquet")
        return len(rows)

    return with_calamine if path.suffix == ".xlsx" else with_duckdb


def seconds(prepare: Callable[[Path, Path], Callable[[], int]], path: Path, rows: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        read = prepare(path, Path(scratch))
        started = time.perf_counter()
        if read() != rows:
            sys.exit(f"{prepare.__name__} did not read {rows} rows from {path}")
        return time.perf_counter() - started


def main() -> None:
    for side in (ours, theirs):  # The first call loads libraries.
        seconds(side, sample(10_000, "csv"), 10_000)
    for size in (10_000, 1_000_000):
        for suffix in FORMATS:
            rows = min(size, 200_000) if suffix == "xlsx" else size
            path = sample(rows, suffix)
            rounds = [[seconds(side, path, rows) for side in (ours, theirs)] for _ in range(ROUNDS)]
            own, peer = map(statistics.median, zip(*rounds, strict=True))
            measured = f"{own / peer:.2f} of the time; {own:.3f} s against {peer:.3f} s"
            report(f"read {suffix}, {rows:,} rows", measured, "2", own <= 2 * peer)
