"""The checks of the table `rules`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("rules", "Rows selected by the contract's SQL rules.", 550)
