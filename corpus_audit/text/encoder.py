"""A sentence embedding model, through transformers, pooled as its sentence-transformers settings say."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus_audit.errors import AuditError
from corpus_audit.text.pretrained import PretrainedModel

_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "lasttoken": "lasttoken"}


class Encoder(PretrainedModel):
    """Gives each text a unit vector. A model with no pooling settings has the mean of its tokens taken."""

    def __init__(self, model: str, commit: str | None) -> None:
        super().__init__(model, commit, "AutoModel")
        if any(not key.startswith("pooler.") for key in self.missing_keys):
            raise AuditError("the model's files lack some of its weights. Name a sentence embedding model.")
        self.limit = min(self.limit, _settings(model, commit, "sentence_bert_config.json").get("max_seq_length") or 512)
        self._pooling = "mean"
        for module in _settings(model, commit, "modules.json"):
            kind = module["type"].rpartition(".")[2]
            if kind == "Pooling":
                self._pooling = _pooling(_settings(model, commit, f"{module['path']}/config.json"))
            elif kind not in ("Transformer", "Normalize"):
                raise AuditError(f"the model has a {kind} module, which is not supported. Name one that only pools.")

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one row for each text. A text is cut at the model's limit."""
        import torch

        vectors: dict[int, Any] = {}
        for batch, inputs, outputs in self.run(texts):
            states, mask = outputs.last_hidden_state, inputs["attention_mask"]
            if self._pooling == "cls":
                mask = mask * (mask.cumsum(1) == 1)
            elif self._pooling == "lasttoken":
                mask = mask * (mask.cumsum(1) == mask.sum(1, keepdim=True))
            pooled = torch.nn.functional.normalize((states * mask.unsqueeze(-1)).sum(1))
            vectors.update(zip(batch, pooled.cpu().numpy(), strict=True))
        return np.stack([vectors[index] for index in range(len(texts))])


def _settings(model: str, commit: str | None, name: str) -> Any:
    """Return the content of one of the model's JSON files, or nothing if it has no such file."""
    from transformers.utils import cached_file, has_file

    if not has_file(model, name, revision=commit):
        return {}
    return json.loads(Path(cached_file(model, name, revision=commit)).read_bytes())


def _pooling(settings: dict[str, Any]) -> str:
    switched_on = [key.removeprefix("pooling_mode_") for key, value in settings.items() if value is True]
    modes = [_POOLINGS.get(mode, mode) for mode in switched_on if mode != "include_prompt"]
    mode = str(settings.get("pooling_mode") or " and ".join(modes) or "mean")
    if mode not in _POOLINGS.values():
        raise AuditError(f"the model pools by {mode}, which is not supported. Name one that pools by mean or by cls.")
    return mode
