"""Labels that have nothing to do with their texts."""

import random
from collections import Counter
from typing import NamedTuple

from corpus_audit.checks.tasks import GROUP
from corpus_audit.contract.task_kinds import kinds_of
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split

FEWEST_ROWS = 200
_FEWEST_ROWS_OF_ONE_LABEL, _FEWEST_OF_A_CLASS = 20, 5
_FIRST_LOOK, _SAMPLE_ROWS, _LONGEST = 400, 3000, 300
_CLEAR_SIGNAL = 8.0
"""In standard deviations above shuffled labels."""
_UNPREDICTED = "texts with the same label are no more alike than if the labels were shuffled"

Sample = list[tuple[str, str]]


class _Signal(NamedTuple):
    strength: float
    rows: int

    @property
    def is_absent(self) -> bool:
        """A true signal grows with the rows and a chance one does not, so more is asked of a larger sample."""
        return self.strength < min(3, 1.5 + self.rows / 700)


@check(
    group=GROUP,
    title="Labels unrelated to the text",
    problem="that the text does not predict",
    remedy="Check that each label is on its own row, and that the column was not sorted, shuffled or filled down.",
    advice="If the labels depend on knowledge that the wording does not show, turn the check off.",
    severity="warn",
    fail_share=10,
    counts="label column",
    scope="all",
    applies=Condition(
        "a label that is a class",
        lambda contract, split: any(kind.name == "classes" for kind in kinds_of(contract.roles())),
    ),
    uses=("labels", "checks.label_conflicts"),
)
def label_signal(context: CheckContext) -> Query:
    """In 200 rows or more, texts with the same label share more character n-grams than they would with the labels
    shuffled. It fails if `labels` allows several, and 20 rows or more all have the same one.
    """
    [(rows, only)] = context.fetch(
        "select count(*), if(min(label) = max(label), min(label), null) from rows where not blind and label is not null"
    )
    if only is not None and len(context.contract.labels) > 1 and rows >= _FEWEST_ROWS_OF_ONE_LABEL:
        finding = {"value": only, "reason": "every row has this label, and the others have no rows", "stands_for": rows}
        return context.findings_from_rows([finding])
    if rows < FEWEST_ROWS:
        raise SkipError(f"it needs {FEWEST_ROWS} labelled rows")
    if only is not None:
        return context.findings_from_rows([{"value": only, "reason": "every row has this label"}])

    samples = {name: _sample(context, split) for name, split in context.splits.items()}
    pooled = _signal(_pooled(samples))
    if not pooled:
        raise SkipError(f"it needs {FEWEST_ROWS} different texts, in two classes or more of {_FEWEST_OF_A_CLASS} rows")
    if pooled.is_absent and len(context.contract.columns.text) > 1:
        raise SkipError("the wording does not predict the labels, but they may lie in how a row's texts relate")
    subjects = [
        name for name in context.contract.settings("label_conflicts").per if name not in context.contract.roles()
    ]
    if pooled.is_absent and subjects:
        raise SkipError(f"the wording does not predict the labels, but they also depend on '{subjects[0]}'")
    if pooled.is_absent:
        findings = [{"private": False, "reason": f"in a sample of {pooled.rows:,} rows, {_UNPREDICTED}"}]
    else:
        reason = f"in this split alone, {_UNPREDICTED}"
        findings = [{"private": False, "split": name, "reason": reason} for name in _splits_with_no_signal(samples)]
    return context.findings_from_rows(findings)


def _pooled(samples: dict[str, Sample]) -> Sample:
    """Return the different texts of all the samples, in a random but fixed order."""
    rows = list({text: label for sample in samples.values() for text, label in sample}.items())
    random.Random(0).shuffle(rows)
    return rows


def _splits_with_no_signal(samples: dict[str, Sample]) -> list[str]:
    """Return the splits that show none, though by the best split's strength for each row they clearly should."""
    if len(samples) < 2:
        return []
    signals = {name: signal for name, sample in samples.items() if (signal := _signal(sample))}
    per_row = max((each.strength / each.rows for each in signals.values() if each.strength >= _CLEAR_SIGNAL), default=0)
    return [name for name, each in signals.items() if each.is_absent and per_row * each.rows >= 2 * _CLEAR_SIGNAL]


def _sample(context: CheckContext, split: Split) -> Sample:
    """Return different texts with their first labels, in a random but fixed order."""
    step = max(1, split.record.rows // (2 * _SAMPLE_ROWS))
    texts = ", ".join(f"left(text_{index}, {_LONGEST})" for index in range(len(context.contract.columns.text)))
    return context.fetch(
        f"""
        select lower(concat_ws(' ', {texts})) as start, arg_min(coalesce(labels[1], ''), hash(row_no)) from {split.view}
        where hash(row_no) % {step} = 0 and not blind and label is not null and not blank(text)
        group by start order by hash(start) limit {_SAMPLE_ROWS}
        """
    )


def _signal(sample: Sample) -> _Signal | None:
    """Return the signal in the sample, or None if it is too small. A clear one shows in its first rows."""
    import numpy as np

    from corpus_audit.scoring.label_signal import signal_strength

    sizes = Counter(label for _, label in sample)
    kept = [row for row in sample if sizes[row[1]] >= _FEWEST_OF_A_CLASS]
    if len(kept) < FEWEST_ROWS or len({label for _, label in kept}) < 2:
        return None
    for rows in (kept[:_FIRST_LOOK], kept[:_SAMPLE_ROWS]):
        texts, labels = zip(*rows, strict=True)
        signal = _Signal(signal_strength(texts, np.unique(labels, return_inverse=True)[1]), len(rows))
        if signal.strength >= _CLEAR_SIGNAL or len(rows) == len(kept):
            break
    return signal
