"""Votes with no gold beside them: the answer is the commonest label, or the mean score."""

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.cast_votes import CAST_VOTES, plain_vote
from corpus_audit.tasks.kinds.classes import Classes
from corpus_audit.tasks.kinds.scores import NumericAnswers
from corpus_audit.tasks.task import Task
from corpus_audit.tasks.voting import are_scores


class VotedClasses(Classes):
    """The task of predicting the commonest vote. Of labels with equally many votes, the first in the row is taken."""

    answer = f"""list_transform([{CAST_VOTES}], lambda cast_votes: list_min(list_transform(
        cast_votes, lambda vote, n: {{
            'fewer': -len(list_filter(cast_votes, lambda other: other = vote)), 'n': n, 'vote': vote
        }}
    )).vote)[1]"""
    guess = plain_vote("sent.cell")


class VotedScores(NumericAnswers):
    """The task of predicting the mean vote. A vote that is no number is left out of the mean."""

    @staticmethod
    def number(context: CheckContext, split: Split) -> str:
        return "list_avg(list_transform(votes, lambda vote: number_in(vote)))"


def _voted_task(context: CheckContext, split: Split, predictions: str | None = None) -> Task:
    return (VotedScores if are_scores(context, split) else VotedClasses)(context, split, predictions)


TASK = _voted_task
