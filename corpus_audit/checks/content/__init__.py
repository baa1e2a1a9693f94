"""The checks of the table `content`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("content", "Junk in place of text, and personal data.", 160)
