"""The checks of the table `similarity`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("similarity", "Texts that nearly repeat or leak, and runs of rows that have slipped.", 150)
