"""The checks of the table `dialect`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("dialect", "Whether Arabic texts are in the dialects that their tags name.", 220)
