"""The checks of the table `language`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("language", "Whether texts are in the language that was ordered, and translate their sources.", 170)
