"""Pretrained models, through transformers. No code from a model's repo is run."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus_audit.contract.classifiers import NO_LABEL, decides_each_label
from corpus_audit.errors import AuditError, ContractError

# On a processor, a batch that outgrows the cache is slower for each token, and padding is pure waste.
_TOKENS_PER_BATCH = {"cpu": 1024, "other": 32_768}
_UNLIMITED = 100_000
_FEWEST_CHECKED, _CLOSE_MARGIN, _SAFE_ERRORS = 8, 0.5, 10
LABEL_SEPARATOR = "\x1f"


class Prediction(NamedTuple):
    label: str
    """Several labels are joined by LABEL_SEPARATOR."""
    cut: bool
    """The text was longer than the model reads."""


def need_libraries() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise ContractError(
            "a pretrained model needs torch and transformers. "
            'In the clone of corpus-audit, run: pip install ".[models]"'
        )


class PretrainedModel:
    """A model with its tokenizer. `auto_class` names the class of transformers that loads it."""

    def __init__(self, model: str, commit: str | None, auto_class: str) -> None:
        need_libraries()
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options = {"revision": commit, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, **options)
            self._model, loading = getattr(transformers, auto_class).from_pretrained(
                model, output_loading_info=True, dtype=torch.float32, **options
            )
        except Exception as error:  # Each kind of model fails in its own way.
            raise AuditError(f"the model cannot be loaded: {' '.join(str(error).split())[:400]}") from None
        self.missing_keys = loading["missing_keys"]
        """The weights that the files lack, which are random."""
        if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise AuditError("the model has no tokenizer files, so every word would be unknown to it.")
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model.to(self._device).eval()
        self.limit = self._tokenizer.model_max_length
        if positions := getattr(self._model.config, "max_position_embeddings", None):
            # RoBERTa and its kin keep their first positions for padding.
            reserved = getattr(getattr(self._model.base_model, "embeddings", None), "padding_idx", None)
            self.limit = min(self.limit, positions - (0 if reserved is None else reserved + 1))
        self.limit = self.limit if self.limit < _UNLIMITED else 512
        """The most tokens that are read of a text."""

    def run(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Any, Any]]:
        """Each batch's indices among the texts, its padded inputs, and the model's outputs.

        Texts of like length go together, so that little is spent on padding.
        """
        import torch

        encoded = self._tokenizer(list(texts), truncation=True, max_length=self.limit, return_attention_mask=True)
        for batch in self._batches(list(map(len, encoded["input_ids"]))):
            inputs: Any = {name: [column[index] for index in batch] for name, column in encoded.items()}
            inputs = self._tokenizer.pad(inputs, padding=len(batch) > 1, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                outputs = self._model(**inputs)
            yield batch, inputs, outputs

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        can_pad = self._tokenizer.pad_token is not None and self._model.config.pad_token_id is not None
        budget = _TOKENS_PER_BATCH.get(self._device.type, _TOKENS_PER_BATCH["other"]) if can_pad else 0
        order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
        while start < len(order):
            size = max(1, budget // max(lengths[order[start]], 1))
            yield order[start : start + size]
            start += size


class Pretrained(PretrainedModel):
    """A model that was fine-tuned to classify texts."""

    def __init__(self, model: str, commit: str | None) -> None:
        super().__init__(model, commit, "AutoModelForSequenceClassification")
        if self.missing_keys:
            raise AuditError("the model has no trained classification layer. Name one that was fine-tuned to classify.")
        if self._model.config.problem_type == "regression":
            raise AuditError("the model gives a score, and no class. Name one that was fine-tuned to classify.")

    def classify(self, texts: Sequence[str]) -> list[Prediction]:
        """The prediction for each text.

        A processor with bfloat16 instructions is several times faster in that precision. It then takes the first look,
        and each close call is made again in full precision.
        """
        import torch

        capabilities = torch.cpu.get_capabilities() if self._device.type == "cpu" else {}
        is_rounded = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
        with torch.autocast("cpu", torch.bfloat16, enabled=is_rounded):
            logits, lengths = self._logits(texts)
        if is_rounded:
            self._settle_close_calls(texts, logits)
        return [
            Prediction(label, length == self.limit and self._is_too_long(text))
            for text, label, length in zip(texts, self._labels(logits), lengths, strict=True)
        ]

    def _logits(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], list[int]]:
        """The logits of each text, and how many of its tokens were read."""
        logits = np.empty((len(texts), self._model.config.num_labels), np.float32)
        lengths = np.empty(len(texts), np.int64)
        for batch, inputs, outputs in self.run(texts):
            logits[batch], lengths[batch] = outputs.logits.float().tolist(), inputs["attention_mask"].sum(-1).tolist()
        return logits, lengths.tolist()

    def _settle_close_calls(self, texts: Sequence[str], logits: NDArray[np.float32]) -> None:
        """Put exact logits in place of rounded ones whose margin is not far above the largest error that is seen."""
        margins = np.nan_to_num(self._margins(logits))
        rows = np.union1d(margins.argsort()[:_FEWEST_CHECKED], np.flatnonzero(margins < _CLOSE_MARGIN))
        while len(rows):
            exact, _ = self._logits([texts[row] for row in rows.tolist()])
            error = np.nan_to_num(np.abs(exact - logits[rows]).max(), nan=np.inf)
            logits[rows], margins[rows] = exact, np.inf
            rows = np.flatnonzero(margins < _SAFE_ERRORS * error)

    def _margins(self, logits: NDArray[np.float32]) -> NDArray[np.float32]:
        """How far each text's logits are from giving another answer."""
        if self._decides_each_label:
            return np.asarray(np.abs(logits).min(1))
        ranked = np.sort(logits)
        return ranked[:, -1] - ranked[:, -2]

    @property
    def _decides_each_label(self) -> bool:
        return decides_each_label(self._model.config.problem_type, self._model.config.num_labels)

    def _labels(self, logits: NDArray[np.float32]) -> list[str]:
        names = self._model.config.id2label
        if not self._decides_each_label:
            return [names[index] for index in logits.argmax(-1).tolist()]
        # A logit above 0 is a probability above a half.
        chosen = [[names[index] for index, logit in enumerate(row) if logit > 0] for row in logits.tolist()]
        return [LABEL_SEPARATOR.join(labels) or NO_LABEL for labels in chosen]

    def _is_too_long(self, text: str) -> bool:
        tokens = self._tokenizer(text, truncation=True, max_length=self.limit + 1)["input_ids"]
        return bool(len(tokens) > self.limit)
