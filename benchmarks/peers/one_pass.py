"""The least that an audit of these files must do, as a bound on our own time. Prints how many ids and texts recur.

It hashes each file, keeps its rows, hashes ids and texts with our kernels, screens the spans and counts the labels.
It has no Dagster, no line numbers and no findings, and does not confirm that texts with one hash are equal.
"""

import hashlib
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.json_blocks import parsed_block
from corpus_audit.readers.parallel import in_order
from corpus_audit.readers.streams import Block
from corpus_audit.readers.typed.span_arrays import native_spans, spans_hold
from corpus_audit.text.text_hash import text_hashes

CELLS = dict.fromkeys(("id", "text", "label", "dialect"), pa.string())
SPANS = pa.list_(pa.struct({"text": "string", "start": "int64", "end": "int64", "category": "string"}))
Hashes = tuple[np.ndarray, np.ndarray]


def screened(table: pa.Table) -> Hashes:
    [rows] = table.combine_chunks().to_batches()
    rows.validate(full=True)
    for name in ("label", "dialect"):
        rows[name].value_counts()
    if "spans" in rows.schema.names:
        spans_hold(native_spans(rows["spans"], Spans(column="spans")), rows["text"])
    return text_hashes([rows["id"]]), text_hashes([rows["text"]])


def of_row_group(path: Path, group: int) -> Hashes:
    return screened(pq.ParquetFile(path).read_row_group(group, use_threads=False))


def of_block(block: bytes, suffix: str, store: Path) -> Hashes:
    if suffix == ".csv":
        reading = pyarrow.csv.ReadOptions(use_threads=False, column_names=list(CELLS))
        converting = pyarrow.csv.ConvertOptions(column_types=CELLS, check_utf8=False)
        table = pyarrow.csv.read_csv(pa.BufferReader(block), reading, convert_options=converting)
    else:
        table = parsed_block(Block(block, damaged=False), pa.schema(CELLS | {"spans": SPANS}))
    table = table.combine_chunks()
    with pa.ipc.new_file(store / uuid.uuid4().hex, table.schema) as writer:
        writer.write(table)
    return screened(table)


def jobs(path: Path, store: Path) -> Iterator[Callable[[], Hashes]]:
    if path.suffix == ".parquet":
        yield from (partial(of_row_group, path, group) for group in range(pq.ParquetFile(path).num_row_groups))
        return
    with path.open("rb") as file:
        if path.suffix == ".csv":
            file.readline()
        while block := file.read(8 << 20):
            yield partial(of_block, block + file.readline(), path.suffix, store)


def pin(path: Path, store: Path) -> None:
    with path.open("rb") as file:
        hashlib.file_digest(file, "sha256")
    if path.suffix == ".parquet":
        shutil.copy(path, store)


def repeats(hashes: list[np.ndarray]) -> int:
    ordered = np.sort(np.concatenate(hashes))
    return int((ordered[1:] == ordered[:-1]).sum())


def main(paths: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        pinned = pool.map(partial(pin, store=Path(folder)), paths)
        work = (job for path in paths for job in jobs(path, Path(folder)))
        ids, texts = zip(*in_order(lambda job: job(), work), strict=True)
        list(pinned)
        print(repeats(ids), repeats(texts))


main(list(map(Path, sys.argv[1:])))
