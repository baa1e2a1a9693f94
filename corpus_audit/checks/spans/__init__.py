"""The checks of the table `spans`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup(
    "spans", "Spans whose offsets miss their text, with the cause and the repair, or whose category is unknown.", 250
)
