"""Tables of each row's closest row in meaning: its `seq`, its `partner`, that one's `position` and their `cosine`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.progress import progress
from corpus_audit.tasks.classifiers.embeddings import row_vectors
from corpus_audit.text.neighbours import Array, Points, closest

_PAIRS = pa.schema({"seq": "int64", "partner": "int64", "cosine": "float32"})


def closest_earlier(context: CheckContext, split: Split, scope: Sequence[str], threshold: float) -> str:
    """Return a table of each row's closest row in each earlier split, among those that agree in the scope's columns."""
    name = "_".join(["meant_earlier", str(split.position), *scope])
    if context.has_table(name):
        return name
    seqs, points = _points(context, split, scope)
    parts = []
    for earlier in context.contract.earlier(split.name):
        earlier_seqs, pool = _points(context, context.splits[earlier], scope)
        progress.info("Comparing the meanings of %s and %s", split.name, earlier)
        rows, partners, cosines = closest(points, pool, threshold)
        parts.append(pa.table([seqs[rows], earlier_seqs[partners], cosines], _PAIRS.names))
    return _stored(context, name, parts)


def closest_within(
    context: CheckContext, split: Split, scope: Sequence[str], threshold: float, *, across_groups: bool
) -> str:
    """Return a table of each row's closest earlier row of its split. `across_groups` passes over its own group."""
    name = "_".join(["meant_across" if across_groups else "meant_within", str(split.position), *scope])
    if context.has_table(name):
        return name
    seqs, points = _points(context, split, scope)
    if across_groups:
        points = points._replace(groups=_hashes(context, split, ["group_id", "if(group_id is null, seq, 0)"]))
    progress.info("Comparing the meanings within %s", split.name)
    rows, partners, cosines = closest(points, None, threshold)
    return _stored(context, name, [pa.table([seqs[rows], seqs[partners], cosines], _PAIRS.names)])


def _points(context: CheckContext, split: Split, scope: Sequence[str]) -> tuple[Array, Points]:
    columns = [f"text_{index}" for index in range(len(context.contract.roles()["text"]))]
    seqs, vectors = context.memoize(f"vectors {split.name}", lambda: row_vectors(context, _filled(split), columns))
    return seqs, Points(vectors, _hashes(context, split, scope))


def _hashes(context: CheckContext, split: Split, columns: Sequence[str]) -> Array:
    hashed = f"select hash({', '.join(columns) or 0}) as code from {_filled(split)} order by seq"
    return np.asarray(context.database.sql(hashed).fetchnumpy()["code"])


def _filled(split: Split) -> str:
    return f"(from {split.view} where not blank(text))"


def _stored(context: CheckContext, name: str, parts: list[pa.Table]) -> str:
    context.database.register("meant_pairs", pa.concat_tables([_PAIRS.empty_table(), *parts]))
    return context.shared_table(name, f"select *, partner >> {ROW_BITS} as position from meant_pairs")
