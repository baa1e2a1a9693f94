"""Reading CoNLL, token tables, plain text, TMX and XLIFF into the store, beside a plain script that writes Parquet."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
from generate import DATA, rows
from peers import plain_readers
from timing import report_speed

from corpus_audit.contract.loading import make_contract
from corpus_audit.engine.validation import review
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.splits import read_split
from corpus_audit.readers.writing import ROWS
from corpus_audit.sources.pinning import pin_sources
from corpus_audit.store.home import Store

TAGS = ["B-PER", "I-PER", "O", "O", "O", "B-LOC", "O", "O", "O", "O"] * 5
TAGGED, PAIRED = {"tokens": "tokens", "tags": "tags"}, {"text": "source", "reference": "target"}
DISTINCT_TEXTS = 50_000


class Format(NamedTuple):
    peer: Callable[[Path], pa.Table]
    columns: dict[str, str]
    row: Callable[[int, str], str]
    """Writes the row with this number and text."""
    head: str = ""
    foot: str = ""
    most_rows: int = 1_000_000
    settings: dict[str, str] = {}


def _token_lines(layout: str, number: int, text: str) -> str:
    words = enumerate(text.replace('"', "").replace(",", "").split(), 1)
    return "".join(layout.format(row=number, n=n, word=word, tag=TAGS[n - 1]) for n, word in words)


FORMATS = {
    "conll": Format(plain_readers.conll, TAGGED, lambda n, text: _token_lines("{word}\t{tag}\n", n, text) + "\n"),
    "conllu": Format(
        plain_readers.conllu,
        TAGGED,
        lambda n, text: (
            f"# sent_id = {n}\n# text = {text}\n"
            + _token_lines("{n}\t{word}\t{word}\tNOUN\tNN\tCase=Nom\t0\troot\t_\t_\n", n, text)
            + "\n"
        ),
        most_rows=200_000,
    ),
    "tokens.csv": Format(
        plain_readers.token_table,
        TAGGED,
        lambda n, text: _token_lines("{row},{word},{tag}\n", n, text),
        head="sentence,tokens,tags\n",
        settings={"sentence_id": "sentence"},
    ),
    "txt": Format(plain_readers.txt, {"text": "text"}, lambda _, text: f"{text}\n"),
    "tmx": Format(
        plain_readers.tmx,
        PAIRED,
        lambda n, text: (
            f'<tu tuid="{n}"><tuv xml:lang="en"><seg>row {n}</seg></tuv>'
            f'<tuv xml:lang="ar"><seg>{escape(text)}</seg></tuv></tu>\n'
        ),
        head='<tmx version="1.4"><header srclang="en"/><body>\n',
        foot="</body></tmx>",
        most_rows=200_000,
    ),
    "xliff": Format(
        plain_readers.xliff,
        PAIRED,
        lambda n, text: f'<trans-unit id="{n}"><source>row {n}</source><target>{escape(text)}</target></trans-unit>\n',
        head='<xliff version="1.2"><file source-language="en" target-language="ar"><body>\n',
        foot="</body></file></xliff>",
        most_rows=200_000,
    ),
}


def sample(count: int, suffix: str) -> Path:
    """Return a file of this many rows. It is made once."""
    path, kind = DATA / "text-formats" / f"{count}.{suffix}", FORMATS[suffix]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        texts = [" ".join(row["text"].split()) for row in rows(min(count, DISTINCT_TEXTS), faulty=1e-9)]
        with path.with_suffix(".part").open("w") as file:
            file.write(kind.head)
            file.writelines(kind.row(number, texts[number % len(texts)]) for number in range(count))
            file.write(kind.foot)
        path.with_suffix(".part").rename(path)
    return path


def compare(count: int, suffix: str, clock: Callable[[], float] = time.perf_counter) -> tuple[float, float]:
    """Return our seconds and the peer's, after checking that both read the same cells."""
    path, kind = sample(count, suffix), FORMATS[suffix]
    with tempfile.TemporaryDirectory() as scratch:
        splits = {"train": {"files": path.name} | kind.settings}
        settings = {"name": "bench", "source": str(path), "splits": splits, "columns": kind.columns}
        contract, store = make_contract(settings, Path(scratch), review), Store(Path(scratch, "home"))
        inputs = SplitInputs.of(contract, pin_sources(contract, store), "train")
        started = clock()
        record = read_split(inputs, store)
        between = clock()
        pq.write_table(theirs := kind.peer(path), Path(scratch, "out.parquet"))
        ended = clock()
        first = pq.read_table(min(store.splits.folder(inputs.key).glob(f"{ROWS}-*")))[:10_000]
    for column in kind.columns.values():
        cells = first[column].to_pylist()
        if kind.columns is TAGGED:
            cells = list(map(json.loads, cells))
        if record.rows != len(theirs) or cells != theirs[column][: len(cells)].to_pylist():
            sys.exit(f"{path}: the two readers differ in '{column}'")
    return between - started, ended - between


def main() -> None:
    compare(10_000, "conll")  # The first call loads libraries.
    for size in (10_000, 1_000_000):
        for suffix, kind in FORMATS.items():
            count = min(size, kind.most_rows)
            report_speed(f"read {suffix}, {count:,} rows", *compare(count, suffix), target=2)
