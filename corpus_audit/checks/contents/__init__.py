"""The checks of the table `contents`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup(
    "contents", "Lines that could not be read, blank values, repeated ids, damaged text and too few rows.", 50
)
