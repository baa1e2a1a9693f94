"""The keys of a contract's classifiers."""

from typing import Literal, Self

from pydantic import model_validator

from corpus_audit.contract.sections import Name, Section, Value

PROBE = "char-ngram"
NO_LABEL = "none"
"""The answer of a model that decides on each label by itself, when it gives a text none."""


def decides_each_label(problem_type: str | None, labels: int) -> bool:
    """Whether a model says yes or no to each label, as one with a single logit does, and need not choose one."""
    return labels == 1 or problem_type == "multi_label_classification"


class Classifier(Section):
    """A model that labels texts."""

    model: Name
    """A Hub id, a folder relative to this file, or char-ngram for a probe that is trained on the data."""
    revision: Value | None = None
    """A branch, tag or commit of a Hub model."""
    labels: dict[str, Value] = {}
    """The data's name for each of the model's labels, where they differ by more than letter case."""
    predicts: Literal["label", "dialect"] = "label"
    """With `dialect`, a pretrained model is a second opinion on the dialect tags, and no judge of the labels."""

    @model_validator(mode="after")
    def _is_pretrained_for_dialects(self) -> Self:
        if self.is_probe and self.predicts == "dialect":
            raise ValueError("`dialect_errors` already trains a probe on the tags. Name a pretrained model here")
        return self

    @property
    def is_probe(self) -> bool:
        return self.model == PROBE
