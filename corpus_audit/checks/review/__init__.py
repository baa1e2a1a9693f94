"""What reviewers made of a sample of the rows."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup("reviewed_sample", "The error rate in a sample that reviewers have judged, and the wrong rows.", 620)
