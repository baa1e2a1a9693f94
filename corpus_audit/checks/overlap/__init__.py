"""The checks of the table `overlap`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup(
    "overlap", "Texts and groups that repeat within a split, leak across splits or carry several labels.", 100
)
