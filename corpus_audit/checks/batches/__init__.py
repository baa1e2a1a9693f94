"""The checks of the table `batches`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("batches", "Rows that an earlier accepted batch already held.", 350)
