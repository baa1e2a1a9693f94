"""The texts of a split that stand inside a text of an earlier split."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.progress import progress
from corpus_audit.text.code_points import Array
from corpus_audit.text.containment import ContainmentIndex, item_grams, joined_grams
from corpus_audit.text.containment_kernels import Grams
from corpus_audit.text.folding import folded

MAX_INDEXED_GRAMS = 16_000_000
"""A larger split is indexed in parts, and the earlier splits stream past each. A part takes about half a gigabyte."""
TEMPLATE_LATER_TEXTS, TEMPLATE_EARLIER_TEXTS = 2, 10
"""An 8-gram is part of a template if this many different contained texts, or texts that contain one, have it."""


def contained_pairs(context: CheckContext, split: Split) -> str:
    """Return a table of a contained row's `seq`, and the `partner` that contains it with its split's `position`.

    Each contained row stands in it with its first partner in each earlier split, and each row of an earlier split
    that contains any stands in it at least once. Other pairs are left out, since equal texts would pair all ways.
    """
    name = f"contained_{split.position}"
    if context.has_table(name):
        return name
    progress.info("Looking for the texts of %s inside earlier ones", split.name)
    earlier = {each.view: each for each in _earlier_splits(context, split)}
    return _search(context, name, _parts(context, split, split.view), earlier)


def contained_pairs_beyond_templates(context: CheckContext, split: Split) -> str:
    """Return a table like `contained_pairs`, of the rows that are still contained once templates are left out.

    Rows that share a long prompt contain each other, though neither has leaked. Here a text counts only the 8-grams
    that are its own, so its pairs are safe to drop. A text that has none of its own is in no pair.
    """
    name = f"contained_beyond_templates_{split.position}"
    if context.has_table(name):
        return name
    pairs = contained_pairs(context, split)
    contained = context.shared_table(
        f"{name}_rows", f"select seq, text, text_hash from {split.view} semi join {pairs} using (seq)"
    )
    earlier = {
        f"(from {each.view} where seq in (select partner from {pairs}))": each
        for each in _earlier_splits(context, split)
    }

    def without_templates(grams: Grams) -> Grams:
        keys, key_of_gram = np.unique(grams.hashes, return_inverse=True)
        is_own = _texts_with_each(context, keys, {contained: split}) < TEMPLATE_LATER_TEXTS
        is_own &= _texts_with_each(context, keys, earlier) < TEMPLATE_EARLIER_TEXTS
        is_kept = is_own[key_of_gram]
        return Grams(grams.hashes[is_kept], np.append(0, np.cumsum(is_kept))[grams.starts])

    parts = ((seqs, without_templates(grams)) for seqs, grams in _parts(context, split, contained))
    return _search(context, name, parts, earlier)


def _earlier_splits(context: CheckContext, split: Split) -> list[Split]:
    return [context.splits[name] for name in context.contract.earlier(split.name)]


def _parts(context: CheckContext, split: Split, table: str) -> Iterator[tuple[Array, Grams]]:
    """Yield the `seq` and the 8-grams of as many rows at a time as one index may hold."""
    done, [(rows,)] = 0, context.database.sql(f"select count(*) from {table}").fetchall()
    while done < rows:
        seqs, grams = list[Array](), list[Grams]()
        for batch in context.batches(f"select seq, text from {table} offset {done}", split):
            seqs.append(batch["seq"].to_numpy())
            grams.append(item_grams(batch["text"]))
            done += len(batch)
            if sum(len(each.hashes) for each in grams) >= MAX_INDEXED_GRAMS:
                break
        grams = [joined_grams(grams)]  # The batches are freed before the search.
        yield np.concatenate(seqs), grams[0]


def _search(context: CheckContext, name: str, parts: Iterable[tuple[Array, Grams]], earlier: dict[str, Split]) -> str:
    """Return a table with this name of the pairs found. `earlier` gives each table to search, and its split."""
    rows, partners = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for seqs, grams in parts:
        index = ContainmentIndex([grams])
        for table, split in earlier.items():
            index.forget_found()
            for own_seqs, texts in context.map_batches(_folded_rows, f"select seq, text from {table}", split):
                hits = index.search_folded(texts)
                rows.append(seqs[hits.items])
                partners.append(own_seqs[hits.rows])
    pairs = pa.table({"seq": np.concatenate(rows), "partner": np.concatenate(partners)})
    context.database.register("contained_pairs", pairs)
    return context.shared_table(name, f"select *, partner >> {ROW_BITS} as position from contained_pairs")


def _folded_rows(batch: pa.RecordBatch) -> tuple[Array, pa.Array]:
    return batch["seq"].to_numpy(), folded(batch["text"])


def _texts_with_each(context: CheckContext, keys: Array, tables: dict[str, Split]) -> Array:
    """Return, for each of these sorted 8-grams, how many different texts of the tables have it."""
    counts = np.zeros(len(keys), np.int32)
    for table, split in tables.items():
        for batch in context.batches(f"select any_value(text) as text from {table} group by text_hash", split):
            hashes = item_grams(batch["text"]).hashes
            places = np.minimum(np.searchsorted(keys, hashes), len(keys) - 1)
            np.add.at(counts, places[keys[places] == hashes], 1)
    return counts
