"""The text metrics that suit a split's references, with the tokenizers that sacrebleu has for their language."""

import contextlib
import logging
import socket
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

from corpus_audit.contract.scoring import FLORES
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.errors import AuditError, ContractError
from corpus_audit.scoring.text_scores import TOKENIZER_13A, TOKENIZER_ZH, TextScorer, Tokenizer

NO_MECAB = "BLEU of Japanese needs MeCab. Install it with `pip install 'corpus-audit[ja]'`"
_CHINESE, _JAPANESE = ("zh", "zho", "chi", "cmn", "yue"), ("ja", "jpn")
_DOWNLOAD_STALL_S, _SAMPLE_ROWS = 30, 1000


def text_scorer(context: CheckContext, split: Split, references: int | str, against: str | None = None) -> TextScorer:
    """Return a scorer for texts in the language of the split's references. It lacks BLEU if it lacks the tokenizer."""
    language = context.memoize(f"reference language {split.name}", lambda: _language(context, split))
    metrics, tokenizer = ["bleu", "chrf", "chrf++"], TOKENIZER_13A
    if language in _CHINESE:
        tokenizer = TOKENIZER_ZH
    elif language in _JAPANESE and find_spec("MeCab") and find_spec("ipadic"):
        tokenizer = context.memoize("mecab", _mecab)
    elif language in _JAPANESE:
        metrics.remove("bleu")
    return TextScorer(references, metrics, _pieces(context), tokenizer, against)


def reference_count(context: CheckContext, rows: str) -> int | str:
    """Return how many `answers` each of these rows has, or "var" if they differ, as sacrebleu's signature says it."""
    [(fewest, most)] = context.fetch(f"select min(len(answers)), max(len(answers)) from ({rows})")
    return int(most or 0) if fewest == most else "var"


def _language(context: CheckContext, split: Split) -> str | None:
    """Return the contract's language of the references, else Chinese or Japanese if most of them are so written."""
    if stated := context.contract.languages.get("reference"):
        return stated.lower().replace("_", "-").partition("-")[0]
    [(unspaced, with_kana)] = context.fetch(
        rf"""
        select avg(regexp_matches(answer, '[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]{{2}}')::integer),
               avg(regexp_matches(answer, '[\p{{Hiragana}}\p{{Katakana}}]')::integer)
        from (select answers[1] as answer from {split.view} where len(answers) > 0 limit {_SAMPLE_ROWS})
        """
    )
    if (unspaced or 0) <= 0.5:
        return None
    return "ja" if 2 * with_kana > unspaced else "zh"


def _mecab() -> Tokenizer:
    from sacrebleu import BLEU

    tokenizer, lock = BLEU(tokenize="ja-mecab").tokenizer, Lock()

    def spaced(texts: list[str]) -> list[str]:
        # One tagger cannot serve two threads at once.
        with lock:
            return list(map(tokenizer, texts))

    return Tokenizer(tokenizer.signature(), spaced=spaced)


def _pieces(context: CheckContext) -> Tokenizer | None:
    """Return the SentencePiece model behind spBLEU, if the contract names one."""
    if not (model := context.contract.spbleu):
        return None
    if model == FLORES:
        name, processor = FLORES, _flores()
    else:
        from sentencepiece import SentencePieceProcessor

        try:
            processor = SentencePieceProcessor(model_proto=Path(model).read_bytes())
        except OSError, RuntimeError:
            raise ContractError(f"spbleu: {model} is no SentencePiece model. Give its path, or {FLORES}.") from None
        name = f"spm-{context.pin.spbleu[:12]}"

    def spaced(texts: list[str]) -> list[str]:
        return [" ".join(pieces) for pieces in processor.encode(texts, out_type=str, num_threads=1)]

    return Tokenizer(name, spaced=spaced)


def _flores() -> Any:
    from sacrebleu.tokenizers.tokenizer_spm import Flores200Tokenizer

    logging.getLogger("sacrebleu").setLevel(logging.CRITICAL)
    with contextlib.ExitStack() as stack:
        # sacrebleu downloads the model on first use, with no time limit, and exits if that fails.
        stack.callback(socket.setdefaulttimeout, socket.getdefaulttimeout())
        socket.setdefaulttimeout(_DOWNLOAD_STALL_S)
        try:
            return Flores200Tokenizer().sp
        except OSError, RuntimeError, SystemExit:
            raise AuditError(
                "spbleu: the FLORES-200 tokenizer could not be downloaded. Check the network, or give the path of a "
                "SentencePiece model in its place."
            ) from None
