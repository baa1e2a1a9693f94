"""The checks of the table `expectations`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("expectations", "Rows that fail the contract's Great Expectations expectations.", 600)
