"""The checks of the table `annotations`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup(
    "annotations", "Labels and dialect tags, their counts, answers left in a blind split, and unchecked columns.", 200
)
