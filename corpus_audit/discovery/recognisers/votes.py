"""Several raters' answers in one row: a list, a delimited cell, or a column for each rater."""

import re
from collections import defaultdict
from collections.abc import Iterator

from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_LISTS = (
    *("votes", "annotations", "annotators", "annotator_labels"),
    *("rater_labels", "worker_labels", "all_labels", "raw_labels"),
    *("judgments", "judgements", "ratings", "raw_scores", "individual_labels", "individual_scores"),
)
_RATER_WORDS = "annotator|annotation|ann|anno|rater|rating|judge|judgment|judgement|coder|worker|vote|label|score"
_RATER_COLUMN = re.compile(rf"((?:\w+_)?(?:{_RATER_WORDS}|a|r))_?(?:\d{{1,2}}|(?<=_)[a-e])(_[a-z]+)?")


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    for column in evidence.named(*_LISTS):
        is_delimited = column.is_scalar and column.length < 200 and column.share(re.compile("[,;|]").search) > 0.5
        has_labels = bool(column.items) and all(isinstance(vote, dict) and "label" in vote for vote in column.items)
        if column.plain_name == "annotators" and not has_labels:
            continue
        if column.is_flat_list or has_labels or (is_delimited and _has_few_votes(column)):
            yield Proposal(Weight.EVIDENT, {"votes": [column.name]})
    by_stem: dict[tuple[str, str], list[Column]] = defaultdict(list)
    for column in evidence.others:
        numbered = _RATER_COLUMN.fullmatch(column.plain_name)
        if numbered and numbered[2] != "_id" and (column.is_categorical or column.numbers or column.words <= 1):
            by_stem[numbered[1], numbered[2]].append(column)
    for columns in by_stem.values():
        if len(columns) > 1 and _agree_at_times(columns[0], columns[1]):
            yield Proposal(Weight.EVIDENT, {"votes": [column.name for column in columns]})


def _has_few_votes(column: Column) -> bool:
    votes = [vote.strip() for cell in column.examined for vote in re.split("[,;|]", cell)]
    return len(set(votes)) * 2 <= len(votes)


def _agree_at_times(one: Column, other: Column) -> bool:
    """Whether two columns ever agree. Those of raters' names, or of a first and a second class, never do."""
    has_fractions = any(not number.is_integer() for number in one.numbers)
    return has_fractions or any(a and a == b for a, b in zip(one.cells, other.cells, strict=True))
