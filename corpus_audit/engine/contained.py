"""The texts of a split that stand inside a text of an earlier split."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.progress import progress
from corpus_audit.text.code_points import Array
from corpus_audit.text.containment import ContainmentIndex, item_grams
from corpus_audit.text.containment_kernels import Grams

MAX_INDEXED_GRAMS = 16_000_000
"""A larger split is indexed in parts, and the earlier splits stream past each. A part takes about half a gigabyte."""


def contained_pairs(context: CheckContext, split: Split) -> str:
    """Return a table of a contained row's `seq`, and the `partner` that contains it with its split's `position`.

    Each contained row stands in it with its first partner in each earlier split, and each row of an earlier split
    that contains any stands in it at least once. Other pairs are left out, since equal texts would pair all ways.
    """
    name = f"contained_{split.position}"
    if context.has(name):
        return name
    progress.info("Looking for the texts of %s inside earlier ones", split.name)
    rows, partners = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for seqs, index in _indexed_parts(context, split):
        for earlier in map(context.splits.__getitem__, context.contract.earlier(split.name)):
            index.forget_found()
            for batch in context.batches(f"select seq, text from {earlier.view}", earlier):
                hits = index.search(batch["text"])
                rows.append(seqs[hits.items])
                partners.append(batch["seq"].to_numpy()[hits.rows])
    pairs = pa.table({"seq": np.concatenate(rows), "partner": np.concatenate(partners)})
    context.database.register("contained_pairs", pairs)
    return context.shared(name, f"select *, partner >> {ROW_BITS} as position from contained_pairs")


def _indexed_parts(context: CheckContext, split: Split) -> Iterator[tuple[Array, ContainmentIndex]]:
    """Yield the `seq` of each item of a part of the split, and their index."""
    done = 0
    while done < split.record.rows:
        seqs, grams = list[Array](), list[Grams]()
        for batch in context.batches(f"select seq, text from {split.view} offset {done}", split):
            seqs.append(batch["seq"].to_numpy())
            grams.append(item_grams(batch["text"]))
            done += len(batch)
            if sum(len(each.hashes) for each in grams) >= MAX_INDEXED_GRAMS:
                break
        yield np.concatenate(seqs), ContainmentIndex(grams)
