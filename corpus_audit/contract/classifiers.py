"""The keys of a contract's classifiers."""

from corpus_audit.contract.sections import Name, Section, Value

PROBE = "char-ngram"


class Classifier(Section):
    """A model that labels texts."""

    model: Name
    """A Hub id, a folder relative to this file, or char-ngram for a probe that is trained on the data."""
    revision: Value | None = None
    """A branch, tag or commit of a Hub model."""
    labels: dict[str, Value] = {}
    """The data's name for each of the model's labels, where they differ by more than letter case."""

    @property
    def is_probe(self) -> bool:
        return self.model == PROBE
