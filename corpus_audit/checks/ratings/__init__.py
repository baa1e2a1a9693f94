"""The checks of the table `ratings`."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("ratings", "LQM and MQM scores, the errors by type, and the agreement between raters.", 500)
