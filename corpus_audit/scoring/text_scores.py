"""BLEU, chrF, chrF++ and spBLEU, equal to sacrebleu's with its defaults."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.scoring.ngrams import CHARACTERS, CHINESE, CHRF_WORDS, MTEVAL, WORDS, shared_ngrams, tokens_of
from corpus_audit.text.code_points import Array, in_threads

_BLEU_ORDERS, _CHARACTER_ORDERS, _WORD_ORDERS, _BETA_SQUARED = 4, 6, 2, 4
_WIDTHS = {"bleu": 10, "chrf": 18, "chrf++": 24, "spbleu": 10}
_BATCH_BYTES = 1 << 19


class Tokenizer(NamedTuple):
    """How BLEU splits texts into tokens."""

    name: str
    """Its name in sacrebleu's signature."""
    style: int = WORDS
    spaced: Callable[[list[str]], list[str]] | None = None
    """For a tokenizer from a library: a function that puts spaces between the tokens of each text."""


TOKENIZER_13A, TOKENIZER_ZH = Tokenizer("13a", MTEVAL), Tokenizer("zh", CHINESE)


class TextScorer:
    """The metrics of texts against their references."""

    def __init__(
        self,
        references: int | str,
        metrics: Sequence[str] = ("bleu", "chrf", "chrf++"),
        pieces: Tokenizer | None = None,
        tokenizer: Tokenizer = TOKENIZER_13A,
        against: str | None = None,
    ) -> None:
        """`references` is their number for each row, or "var". `pieces` adds spBLEU. `against` names what stands in
        the place of the references, for the signature.
        """
        self._metrics, self._tokenizers = list(metrics), {"bleu": tokenizer}
        if pieces:
            self._metrics.append("spbleu")
            self._tokenizers["spbleu"] = pieces
        made = {name: f"eff:no|tok:{each.name}|smooth:exp" for name, each in self._tokenizers.items()}
        made |= {"chrf": "eff:yes|nc:6|nw:0|space:no", "chrf++": "eff:yes|nc:6|nw:2|space:no"}
        start = f"nrefs:{references}|ref:{against}" if against else f"nrefs:{references}"
        self.signatures = {
            metric: f"{start}|case:mixed|{made[metric]}|version:{_sacrebleu_version()}" for metric in self._metrics
        }

    def statistics_of_lists(self, hypotheses: pa.Array, references: pa.Array) -> Array:
        """Return the statistics of each row against its list of references, which has at least one."""
        flat, sizes = references.flatten(), references.value_lengths().to_numpy()
        if len(flat) == len(sizes):
            return self.statistics(hypotheses, [flat])
        statistics = np.zeros((len(sizes), sum(_WIDTHS[metric] for metric in self._metrics)), np.int64)
        # Rows with about as many references go together, so one long list does not widen all the rows.
        firsts, magnitudes = np.cumsum(sizes) - sizes, np.ceil(np.log2(sizes))
        for magnitude in np.unique(magnitudes):
            rows = np.flatnonzero(magnitudes == magnitude)
            columns = [
                flat.take(pa.array(firsts[rows] + index, mask=index >= sizes[rows]))
                for index in range(sizes[rows].max())
            ]
            statistics[rows] = self.statistics(hypotheses.take(rows), columns)
        return statistics

    def statistics(self, hypotheses: pa.Array, references: Sequence[pa.Array]) -> Array:
        """Return the statistics of each row. A null hypothesis is empty, and a null reference is none."""
        columns = [column.cast(pa.large_string()) for column in (hypotheses, *references)]
        # Few enough rows at a time that their tokens stay in the processor's cache.
        step = max(1, len(hypotheses) * _BATCH_BYTES // max(sum(column.nbytes for column in columns), 1))

        def share(start: int, end: int) -> list[Array]:
            return [
                self._of([column[at : min(at + step, end)] for column in columns]) for at in range(start, end, step)
            ]

        none = np.zeros((0, sum(map(_WIDTHS.__getitem__, self._metrics))), np.int64)
        return np.concatenate([none, *(part for parts in in_threads(share, len(hypotheses)) for part in parts)])

    def scores(self, sums: Array, of_segments: bool = False) -> dict[str, Array]:
        """Return each metric. The BLEU of one segment counts only the orders that it is long enough for."""
        blocks = np.split(sums, np.cumsum([_WIDTHS[metric] for metric in self._metrics[:-1]], dtype=int), axis=1)
        return {
            metric: _bleu(block, of_segments) if "bleu" in metric else _chrf(block)
            for metric, block in zip(self._metrics, blocks, strict=True)
        }

    def _of(self, columns: list[pa.Array]) -> Array:
        texts = pa.concat_arrays(columns)
        present = texts.is_valid().to_numpy(zero_copy_only=False).reshape(len(columns), -1)[1:].T
        blocks, counts = {}, np.zeros(0)
        for metric in self._tokenizers.keys() & self._metrics:
            blocks[metric] = _bleu_statistics(texts, self._tokenizers[metric], present)
        if {"chrf", "chrf++"} & set(self._metrics):
            counts = _chrf_counts(texts, CHARACTERS, _CHARACTER_ORDERS, present)
            blocks["chrf"] = _of_best_reference(counts, present)
        if "chrf++" in self._metrics:
            words = _chrf_counts(texts, CHRF_WORDS, _WORD_ORDERS, present)
            blocks["chrf++"] = _of_best_reference(np.concatenate([counts, words], axis=2), present)
        return np.hstack([blocks[metric] for metric in self._metrics])


@cache
def _sacrebleu_version() -> str:
    return version("sacrebleu")


def _counted(texts: pa.Array, style: int, orders: int, present: Array) -> tuple[Array, Array]:
    """Return, by row, the lengths of the hypothesis and of each reference, and their shared n-grams."""
    tokens = tokens_of(texts, style)
    return np.diff(tokens.starts).reshape(-1, len(present)).T, shared_ngrams(*tokens, present.shape[1], orders)


def _bleu_statistics(texts: pa.Array, tokenizer: Tokenizer, present: Array) -> Array:
    """Return, by row, the lengths of the hypothesis and the closest reference, and the shared and all n-grams."""
    if tokenizer.spaced:
        texts = pa.array(tokenizer.spaced([(text or "").rstrip() for text in texts.to_pylist()]), pa.string())
    lengths, shared = _counted(texts, tokenizer.style, _BLEU_ORDERS, present)
    own, others = lengths[:, :1], lengths[:, 1:]
    # The closest reference, and of two equally close the shorter.
    closest = np.where(present, 2 * np.abs(others - own) + (others > own), np.inf).argmin(1)[:, None]
    totals = np.maximum(own - np.arange(_BLEU_ORDERS), 0)
    return np.hstack([own, np.take_along_axis(others, closest, 1), shared[:, -1], totals])


def _bleu(sums: Array, effective_order: bool) -> Array:
    own, closest, shared, totals = sums[:, 0], sums[:, 1], sums[:, 2:6], sums[:, 6:]
    smoothed = np.where(shared > 0, shared, 0.5 ** np.cumsum(shared == 0, axis=1))
    logs = np.log(np.where(totals > 0, smoothed / np.maximum(totals, 1), 1)).sum(1)
    orders = (totals > 0).sum(1)
    brevity = np.minimum(0, 1 - closest / np.maximum(own, 1))
    is_scored = shared.any(1) & (effective_order | (orders == _BLEU_ORDERS))
    return np.where(is_scored, 100 * np.exp(brevity + logs / np.maximum(orders, 1)), 0)


def _chrf_counts(texts: pa.Array, style: int, orders: int, present: Array) -> Array:
    """Return, by row, reference and order, the n-grams of the hypothesis, of the reference, and of both."""
    lengths, shared = _counted(texts, style, orders, present)
    totals = np.maximum(lengths[:, :, None] - np.arange(orders), 0)
    counts = np.stack([totals[:, :1] * (totals[:, 1:] > 0), totals[:, 1:], shared[:, :-1]], axis=3)
    return counts.reshape(*present.shape, 3 * orders)


def _of_best_reference(counts: Array, present: Array) -> Array:
    """Return each row's counts against the reference that gives it the highest chrF."""
    best = np.where(present, _chrf(counts), -1).argmax(1) if present.shape[1] > 1 else 0
    chosen: Array = counts[np.arange(len(counts)), best]
    return chosen


def _chrf(sums: Array) -> Array:
    """Return chrF. The steps are in sacrebleu's order, so that ties between references fall the same way."""
    precision, recall, orders = (np.zeros(sums.shape[:-1]) for _ in range(3))
    for start in range(0, sums.shape[-1], 3):
        own, other, shared = (sums[..., start + offset] for offset in range(3))
        precision += shared / np.maximum(own, 1)
        recall += shared / np.maximum(other, 1)
        orders += (own > 0) & (other > 0)
    precision, recall = precision / np.maximum(orders, 1), recall / np.maximum(orders, 1)
    weighted = _BETA_SQUARED * precision + recall
    score: Array = 100 * ((1 + _BETA_SQUARED) * precision * recall / np.where(weighted > 0, weighted, 1))
    return score
