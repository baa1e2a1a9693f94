"""The text metrics that a contract asks for, with the SentencePiece model behind spBLEU."""

import contextlib
import logging
import socket
from pathlib import Path

from corpus_audit.contract.scoring import FLORES
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import AuditError, ContractError
from corpus_audit.scoring.text_scores import TextScorer, Tokenizer

_DOWNLOAD_STALL_S = 30


def text_scorer(context: CheckContext) -> TextScorer:
    return TextScorer(len(context.contract.columns.reference), pieces=_pieces(context))


def _pieces(context: CheckContext) -> Tokenizer | None:
    if not (model := context.contract.spbleu):
        return None
    if model == FLORES:
        name, processor = FLORES, _flores()
    else:
        from sentencepiece import SentencePieceProcessor

        try:
            processor = SentencePieceProcessor(model_proto=Path(model).read_bytes())
        except (OSError, RuntimeError):
            raise ContractError(f"spbleu: {model} is no SentencePiece model. Give its path, or {FLORES}.") from None
        name = f"spm-{context.pin.spbleu[:12]}"
    return Tokenizer(name, spaced=lambda texts: list(map(" ".join, processor.encode(texts, out_type=str))))


def _flores() -> object:
    from sacrebleu.tokenizers.tokenizer_spm import Flores200Tokenizer

    logging.getLogger("sacrebleu").setLevel(logging.CRITICAL)
    with contextlib.ExitStack() as stack:
        # sacrebleu downloads the model on first use, with no time limit, and exits if that fails.
        stack.callback(socket.setdefaulttimeout, socket.getdefaulttimeout())
        socket.setdefaulttimeout(_DOWNLOAD_STALL_S)
        try:
            return Flores200Tokenizer().sp
        except (OSError, RuntimeError, SystemExit):
            raise AuditError(
                "spbleu: the FLORES-200 tokenizer could not be downloaded. Check the network, or give the path of a "
                "SentencePiece model in its place."
            ) from None
