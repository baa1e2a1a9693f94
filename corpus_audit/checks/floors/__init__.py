"""The checks of the table `floors`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("floors", "What guesses with no model score, beside submissions and published entries.", 400)
