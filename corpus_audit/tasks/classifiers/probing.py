"""The char-ngram probe: trained on the first split as a system, and across folds to find wrong labels."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.progress import progress
from corpus_audit.store.database import parquet
from corpus_audit.store.results import Absent
from corpus_audit.tasks.classifiers import DOUBTS_FILE
from corpus_audit.tasks.kinds.classes import Classes
from corpus_audit.tasks.measuring import with_gains
from corpus_audit.text.label_noise import NoiseModel
from corpus_audit.text.probe import FOLDS, Probe

MAX_TRAINING_ROWS, MAX_CLASSES, FEWEST_ROWS = 100_000, 1000, 20
_MAX_TRAINING_CHARACTERS, _LONGEST = 15_000_000, 2000
_GUESSES_FILE = "guesses.parquet"


def train_probe(name: str, context: CheckContext) -> Iterator[Measured]:
    """Write the probe's guesses for the later splits, and its doubts about all labels, into the step's folder."""
    splits = list(context.splits.values())
    try:
        if len(splits) > 1:
            write_guesses(context, splits[1:], context.folder / _GUESSES_FILE)
    except SkipError as reason:
        yield Absent(name=name, slice="scores", reason=str(reason))
    try:
        _write_doubts(context, splits)
    except SkipError as reason:
        yield Absent(name=name, slice="label_errors", reason=str(reason))


def probe_figures(name: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    guesses = [path for needed in context.upstream if (path := needed.folder / _GUESSES_FILE).exists()]
    with suppress(SkipError):
        if guesses:
            gold = Classes(context, split, f"(from {parquet(guesses)})")
            yield from with_gains(name, "probe", context, split, gold.scorer, gold.scores()["predicted"])


def write_guesses(context: CheckContext, splits: list[Split], path: Path, text: str = "text") -> None:
    """Train on the first split's column `text`, and write the `seq` and `predicted` label of these splits' rows."""
    sample, classes = _sample(context, next(iter(context.splits.values())).view, 2, text)
    progress.info("Training the probe")
    probe = Probe(sample["text"].to_pylist(), pc.index_in(sample["label"], classes).to_numpy(), len(classes))
    with pq.ParquetWriter(path, pa.schema({"seq": "int64", "predicted": "string"})) as writer:
        for batch in _batches(context, splits, text):
            guesses = classes.take(probe.margins(batch["text"].to_pylist()).argmax(1))
            writer.write(pa.table({"seq": batch["seq"], "predicted": guesses}))


def _write_doubts(context: CheckContext, splits: list[Split]) -> None:
    sample, classes = _sample(context, "rows", FEWEST_ROWS)
    progress.info("Cross-validating the probe")
    labels = pc.index_in(sample["label"], classes).to_numpy()
    probe = Probe(sample["text"].to_pylist(), labels, len(classes), sample["fold"].to_numpy())
    assert probe.own_margins is not None
    noise = NoiseModel(probe.own_margins, labels)
    schema = pa.schema({"seq": "int64", "value": "string", "suggestion": "string", "doubt": "float64"})
    with pq.ParquetWriter(context.folder / DOUBTS_FILE, schema) as writer:
        for batch in _batches(context, splits):
            batch = batch.filter(pc.and_(pc.is_in(batch["label"], classes), pc.not_equal(batch["text"], "")))
            if len(batch):
                margins = probe.margins(batch["text"].to_pylist(), batch["fold"].to_numpy())
                doubts = noise.doubts(margins, pc.index_in(batch["label"], classes).to_numpy())
                cells = [batch["seq"], batch["label"], classes.take(margins.argmax(1)), doubts]
                writer.write(pa.table(cells, schema=schema).filter(doubts > 0))


def _sample(context: CheckContext, rows: str, fewest: int, text: str = "text") -> tuple[pa.Table, pa.Array]:
    """The rows to train on, in a random but fixed order, and their classes."""
    context.use_folding()
    sample = context.database.sql(
        f"""
        from (from ({_labelled(rows, text)}) where text <> '' order by md5(seq::varchar) limit {MAX_TRAINING_ROWS})
        qualify sum(length(text)) over (order by md5(seq::varchar)) <= {_MAX_TRAINING_CHARACTERS}
        order by md5(seq::varchar)
        """
    ).to_arrow_table()
    classes = pa.array(sorted(sample["label"].unique().to_pylist()), pa.string())
    if len(sample) < fewest or not 2 <= len(classes) <= MAX_CLASSES:
        raise SkipError(f"the probe needs {fewest} labelled rows or more, in 2 to {MAX_CLASSES:,} classes")
    return sample, classes


def _batches(context: CheckContext, splits: list[Split], text: str = "text") -> Iterator[pa.RecordBatch]:
    for split in splits:
        for batch in context.batches(_labelled(split.view, text), split):
            yield from (batch[start : start + 10_000] for start in np.arange(0, len(batch), 10_000))


def _labelled(rows: str, text: str) -> str:
    """SQL for the labelled rows. Copies of a text share a fold, or the probe would vouch for what it was taught."""
    return f"""
        select seq, label, left(plain, {_LONGEST}) as text, (md5_number(plain) % {FOLDS})::integer as fold
        from (select *, folded(coalesce({text}, '')) as plain from {rows} where label is not null and not blind)
    """
