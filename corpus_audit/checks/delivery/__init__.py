"""The checks of the table `delivery`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("delivery", "Files and rows that no split claims, the licence, and the card against the files.", 300)
