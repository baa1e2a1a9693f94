"""The checks of the table `claims`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("claims", "Each published value beside the measured one.", 100_000)
