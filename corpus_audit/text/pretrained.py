"""A pretrained classifier, through transformers. No code from the model's repo is run."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from corpus_audit.errors import AuditError, ContractError

# On a processor, a batch that outgrows the cache is slower for each token, and padding is pure waste.
_TOKENS_PER_BATCH = {"cpu": 1024, "other": 32_768}
_UNLIMITED = 100_000


class Prediction(NamedTuple):
    label: str
    cut: bool


def need_libraries() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise ContractError(
            "a pretrained classifier needs torch and transformers. "
            'In the clone of corpus-audit, run: pip install ".[models]"'
        )


class Pretrained:
    def __init__(self, model: str, commit: str | None) -> None:
        need_libraries()
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options = {"revision": commit, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, **options)
            self._model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                model, output_loading_info=True, dtype=torch.float32, **options
            )
        except Exception as error:  # Each kind of model fails in its own way.
            raise AuditError(f"the model cannot be loaded: {' '.join(str(error).split())[:400]}") from None
        if loading["missing_keys"]:
            raise AuditError("the model has no trained classification layer. Name one that was fine-tuned to classify.")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise AuditError("the model has no tokenizer files, so every word would be unknown to it.")
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model.to(self._device).eval()
        self._limit = self._tokenizer.model_max_length
        if positions := getattr(self._model.config, "max_position_embeddings", None):
            # RoBERTa and its kin keep their first positions for padding.
            reserved = getattr(getattr(self._model.base_model, "embeddings", None), "padding_idx", None)
            self._limit = min(self._limit, positions - (0 if reserved is None else reserved + 1))
        self._limit = self._limit if self._limit < _UNLIMITED else 512

    def classify(self, texts: Sequence[str]) -> list[Prediction]:
        """Texts of like length go together, so that little is spent on padding."""
        import torch

        longer = self._tokenizer(list(texts), truncation=True, max_length=self._limit + 1)["input_ids"]
        encoded = self._tokenizer(list(texts), truncation=True, max_length=self._limit)
        names, labels = self._model.config.id2label, dict[int, str]()
        with torch.inference_mode():
            for batch in self._batches(list(map(len, encoded["input_ids"]))):
                inputs: Any = {name: [column[index] for index in batch] for name, column in encoded.items()}
                inputs = self._tokenizer.pad(inputs, padding=len(batch) > 1, return_tensors="pt").to(self._device)
                labels.update(zip(batch, map(names.get, self._model(**inputs).logits.argmax(-1).tolist()), strict=True))
        return [Prediction(labels[index], len(tokens) > self._limit) for index, tokens in enumerate(longer)]

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        can_pad = self._tokenizer.pad_token is not None and self._model.config.pad_token_id is not None
        budget = _TOKENS_PER_BATCH.get(self._device.type, _TOKENS_PER_BATCH["other"]) * can_pad
        order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
        while start < len(order):
            size = max(1, budget // max(lengths[order[start]], 1))
            yield order[start : start + size]
            start += size
