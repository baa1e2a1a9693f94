"""Checks of each kind of answer: tags, choices, preferences, conversations, votes and labels."""

from corpus_audit.engine.specs import CheckGroup

GROUP = CheckGroup(
    "tasks", "Tags, choices, preferences, conversations and votes that break the rules of their task.", rank=225
)
