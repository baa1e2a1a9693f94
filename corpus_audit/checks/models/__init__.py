"""The checks of the table `models`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("models", "How classifiers agree with the labels and the references.", 450)
