"""A row's votes as they are compared, in SQL."""


def plain_vote(cell: str) -> str:
    """Return SQL for a vote in lower case and without outer spaces, or null if it is blank.

    A data frame writes the votes of a column with a gap as 1.0 and 0.0, and those of its other columns as 1 and 0.
    """
    vote = f"lower(trim(filled({cell})))"
    return rf"if(contains({cell}, '.0'), regexp_replace({vote}, '^(-?\d+)\.0$', '\1'), {vote})"


CAST_VOTES = f"list_transform(list_filter(votes, lambda vote: not blank(vote)), lambda vote: {plain_vote('vote')})"
"""SQL for a row's votes without the blank ones."""
