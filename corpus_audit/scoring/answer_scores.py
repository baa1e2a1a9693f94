"""Exact match and token F1 of short answers, equal to those of SQuAD 2.0's evaluation script."""

import re
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.scoring.ngrams import WORDS, shared_ngrams, tokens_of
from corpus_audit.scoring.tallies import Array

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


class AnswerScorer:
    """The metrics of a short answer against each of the right ones."""

    signatures = dict.fromkeys(("exact_match", "token_f1"), "norm:squad|answers:best|mean:rows")

    def statistics(self, predicted: pa.Array, answers: pa.Array) -> Array:
        """Return for each row its best exact match, its best F1, and 1. With no answers, the right one is empty."""
        rows, gold = pc.list_parent_indices(answers).to_numpy(), _normalized(answers.flatten())
        is_filled = pc.not_equal(gold, "").to_numpy(zero_copy_only=False)
        rows, gold = rows[is_filled], gold.filter(is_filled)
        guesses = _normalized(predicted)

        best = np.zeros((len(predicted), 2))
        is_unanswerable = np.bincount(rows, minlength=len(predicted)) == 0
        best[is_unanswerable & pc.equal(guesses, "").to_numpy(zero_copy_only=False)] = 1
        if len(rows):
            paired = guesses.take(rows)
            words = tokens_of(pa.concat_arrays([gold, paired]), WORDS)
            shared = shared_ngrams(*words, 1, 1)[:, 0, 0]
            np.maximum.at(best[:, 0], rows, pc.equal(paired, gold).to_numpy(zero_copy_only=False).astype(float))
            np.maximum.at(best[:, 1], rows, 2 * shared / np.diff(words.starts).reshape(2, -1).sum(0))
        return np.column_stack([best, np.ones(len(best))])

    def scores(self, sums: Array) -> dict[str, Array]:
        return {"exact_match": 100 * sums[:, 0] / sums[:, 2], "token_f1": 100 * sums[:, 1] / sums[:, 2]}


def _normalized(texts: pa.Array) -> pa.Array:
    """Return the texts in lower case, without ASCII punctuation and English articles, and with single spaces.

    Contexts and words recur, so each distinct one is worked on once.
    """
    distinct = pc.dictionary_encode(texts.cast(pa.string()).fill_null(""))
    pieces = pc.split_pattern(distinct.dictionary, " ")
    words = pc.dictionary_encode(pieces.flatten())
    plain = [_ARTICLES.sub(" ", word.lower().translate(_NO_PUNCTUATION)) for word in words.dictionary.to_pylist()]
    spaced = pa.array(["".join(f"{part} " for part in word.split()) for word in plain], pa.string())
    return pc.binary_join(pa.ListArray.from_arrays(pieces.offsets, spaced.take(words.indices)), "").take(
        distinct.indices
    )
