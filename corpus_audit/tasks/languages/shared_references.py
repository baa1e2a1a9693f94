"""References that serve unrelated texts, as when one cell was pasted over others."""

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.languages.parallel import Parallel, cells_of
from corpus_audit.text.code_points import Array, utf8
from corpus_audit.text.folding import folded
from corpus_audit.text.grams import similarities
from corpus_audit.text.languages import identify
from corpus_audit.text.pairs import Pairs
from corpus_audit.text.slips import evidence

_MIN_LENGTH, _MAX_SIMILARITY, _GRAM, _MAX_BYTES = np.log(30), 0.15, 3, 1000
_CLEARLY_BETTER, _MAX_SHARED, _UNUSUAL_SIZE = 1.0, 0.25, 5


def shared_references(
    context: CheckContext, split: Split, parallel: Parallel, pairs: Pairs, is_judged: Array
) -> dict[int, int | None]:
    """The rows whose reference also serves an unrelated text, each with that other row.

    The row that a reference fits best is left out, if it fits clearly better. Short references are shared by nature.
    """
    rows = np.flatnonzero(is_judged & (pairs.targets["length"] >= _MIN_LENGTH))
    # The length keeps apart the few references whose short hashes collide.
    keys = pairs.targets["text"][rows].astype(np.int64) << 32 | pairs.targets["length"][rows].view(np.uint32)
    order = keys.argsort()
    is_repeat = np.diff(keys[order]) == 0
    order = order[np.append(is_repeat, False) | np.insert(is_repeat, 0, False)] if len(rows) else order
    if not len(order):
        return {}
    fit = evidence(pairs.take(rows[order]), parallel.model)
    by_fit = np.lexsort((rows[order], -fit, keys[order]))
    members, fit = rows[order[by_fit]], fit[by_fit]
    _, firsts, groups, sizes = np.unique(
        keys[order[by_fit]], return_index=True, return_inverse=True, return_counts=True
    )
    bests = members[firsts[groups]]
    # Texts in two scripts cannot be compared, and may well be one sentence in two languages.
    is_suspect = pairs.sources["text"][members] != pairs.sources["text"][bests]
    is_suspect &= pairs.sources["script"][members] == pairs.sources["script"][bests]
    if len(np.unique(groups[is_suspect])) > _MAX_SHARED * (len(rows) - len(members) + len(sizes)):
        # In a corpus with several sources for each sentence, only a reference that serves far more is odd.
        is_suspect &= sizes[groups] > _UNUSUAL_SIZE * np.median(sizes)
    suspects = np.flatnonzero(is_suspect)
    suspects = suspects[_are_unrelated(context, split, parallel, members[suspects], bests[suspects])]
    found: dict[int, int | None] = dict(zip(members[suspects].tolist(), bests[suspects].tolist(), strict=True))
    unclear = suspects[fit[firsts[groups[suspects]]] - fit[suspects] < _CLEARLY_BETTER]
    return found | dict(zip(bests[unclear].tolist(), members[unclear].tolist(), strict=True))


def _are_unrelated(context: CheckContext, split: Split, parallel: Parallel, left: Array, right: Array) -> Array:
    """Whether these rows' texts, pair by pair, are unlike, though they are in one language and dialect."""
    batches = list(cells_of(context, split, np.union1d(left, right), parallel.source.name, "dialect"))
    if not batches:
        return np.zeros(0, bool)
    cells = pa.Table.from_batches(batches).sort_by("row_no")
    texts, tags = cells[1].combine_chunks(), cells["dialect"].fill_null("").to_numpy()
    one, other = (np.searchsorted(cells["row_no"].to_numpy(), rows) for rows in (left, right))
    languages = identify(texts).languages
    are_unlike = similarities(*utf8(folded(texts)), one, other, _GRAM, _MAX_BYTES) < _MAX_SIMILARITY
    unrelated: Array = are_unlike & (languages[one] == languages[other]) & (tags[one] == tags[other])
    return unrelated
