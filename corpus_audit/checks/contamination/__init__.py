"""The checks of the table `contamination`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("contamination", "Rows that contain an item of one of the owner's benchmarks.", 170)
