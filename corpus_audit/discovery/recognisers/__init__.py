"""One recogniser for each kind of task. Of proposals of equal weight, the earlier recogniser's is taken."""

from corpus_audit.discovery.proposals import Recogniser
from corpus_audit.discovery.recognisers import (
    chat,
    choices,
    classes,
    dialects,
    preference,
    references,
    scores,
    spans,
    tagging,
    translation,
    votes,
)

RECOGNISERS: tuple[Recogniser, ...] = (
    preference.recognise,
    chat.recognise,
    choices.recognise,
    spans.recognise,
    tagging.recognise,
    votes.recognise,
    translation.recognise,
    references.recognise,
    scores.recognise,
    classes.recognise,
    dialects.recognise,
)
