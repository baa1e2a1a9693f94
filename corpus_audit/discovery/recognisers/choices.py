"""Multiple choice: the choices as a list or as columns, and the key."""

import re
from collections import defaultdict
from collections.abc import Iterator

from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.inputs import named_text, unnamed_text
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight
from corpus_audit.discovery.samples import Sample
from corpus_audit.discovery.vocabulary import UNNAMED

_LISTS = (
    *("choices", "options", "endings", "candidates", "answer_choices", "answer_options", "alternatives", "الخيارات"),
    *("choice", "option"),
)
_KEYS = (
    *("answer_key", "label", "answer_index", "answer_idx", "answer", "correct_answer", "correct_answer_num", "key"),
    *("correct_option", "correct_choice", "correct", "gold", "gold_label", "cop", "target", "solution", "output"),
    *("labels", "الإجابة", "الجواب", "الإجابة_الصحيحة"),
)
_CHOICE_COLUMN = re.compile(
    r"(|option|opt|op|choice|answer|ans|ending|sol|solution|hyp|alternative|candidate|mc_answer|الخيار|خيار)"
    r"_?([a-j]|\d|[أبجد])"
)
_FIRST_POSITIONS = ("a", "0", "1", "أ")


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    sample = evidence.sample
    keys = [column for column in sample.named(_KEYS) if column.is_scalar][:1]
    for choices in _named_choices(sample, has_key=bool(keys)):
        yield _proposal(evidence, choices, keys)
    # The right answer has a column of its own, and is its own key.
    if keys and (distractors := sample.matching(r"(distractor|incorrect_answer|wrong_answer)_?\d")):
        yield _proposal(evidence, [*keys, *distractors], keys)
    # With no header, a last column of letters is the key to as many columns before it.
    columns = sample.matching(rf"{UNNAMED}\d+")
    has_a_key = 3 < len(columns) <= 10 and columns[-1].share(re.compile(r"\s*[A-Hأبجد]\s*").fullmatch) >= 0.8
    if has_a_key and columns[0].is_text:
        yield _proposal(evidence, columns[1:-1], columns[-1:])


def _named_choices(sample: Sample, has_key: bool) -> Iterator[list[Column]]:
    fields = [sample.get(f"{column.name}.choices") for column in sample.columns.values() if "choices" in column.keys]
    for column in [*sample.named(_LISTS), *filter(None, fields)]:
        if "text" in column.keys:
            yield [inner for inner in sample.fields(column) if inner.name.endswith(".text")]
        elif len(column.keys) > 1 and all(len(key) == 1 for key in column.keys):
            yield sample.fields(column)
        elif sum(len(choices) > 1 for choices in column.lists) * 2 > len(column.lists):
            yield [column]
    if not has_key:
        return
    by_stem: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in sample.columns.values():
        if numbered := _CHOICE_COLUMN.fullmatch(column.plain_name):
            by_stem[numbered[1]][numbered[2]] = column
    for stem, by_position in by_stem.items():
        is_series = len(by_position) > 1 and any(first in by_position for first in _FIRST_POSITIONS)
        # Columns called a and b may as well be the sides of a pair, and answer1 and answer2 two references.
        is_plain = stem in ("", "answer", "ans") and len(by_position) == 2
        are_flags = all(len(column.values) <= 2 and column.numbers for column in by_position.values())
        if is_series and not is_plain and not are_flags:
            yield [by_position[position] for position in sorted(by_position)]


def _proposal(evidence: Evidence, choices: list[Column], keys: list[Column]) -> Proposal:
    names = [column.name for column in choices]
    taken = [*names, *(column.name for column in keys)]
    rest = Sample({name: column for name, column in evidence.sample.columns.items() if name not in taken})
    roles = {"text": named_text(rest) or unnamed_text(evidence.sample, taken), "choices": names}
    if keys:
        roles["label"] = [keys[0].name]
    # Questions may differ in their number of choices. A column that few rows leave blank has lost cells.
    optional = [column.name for column in choices[2:] if column.filled_share < 0.9]
    return Proposal(Weight.EVIDENT, roles, optional=optional, excludes=("reference", "votes", "score"))
