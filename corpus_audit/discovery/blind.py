"""Which splits withhold their answers. Only a test split may: in train or development a blank answer is a fault."""

from collections.abc import Mapping

from corpus_audit.checks.annotations.blind_gold import STAND_INS
from corpus_audit.discovery.roles import Roles
from corpus_audit.discovery.samples import Sample
from corpus_audit.discovery.tables import Table
from corpus_audit.sources.split_names import kind_of
from corpus_audit.store.records import CardConfig


def with_blind_marked(
    splits: Mapping[str, list[Table]], samples: Mapping[str, Sample], roles: Roles, card: CardConfig, notes: list[str]
) -> dict[str, list[Table]]:
    """The splits, with `blind` set on each later one that has no answers at all in a column of answers."""
    first = next((sample for sample in samples.values() if sample.rows), None)
    marked = dict(splits)
    for name, sample in samples.items():
        if not first or sample is first or not sample.rows or kind_of(name) in ("train", "development"):
            continue
        if withheld := next((column for column in roles.answers if _is_withheld(column, sample, first, card)), None):
            notes.append(f"The split '{name}' has no answers in '{withheld}', so it is taken as blind.")
            marked[name] = [table.with_settings(blind=True) for table in splits[name]]
    return marked


def _is_withheld(name: str, sample: Sample, first: Sample, card: CardConfig) -> bool:
    """Whether a split lacks a column, leaves it blank, or fills it with a mark that is no answer in the first."""
    column, known = sample.get(name), first.get(name)
    if not column:
        return True
    if len(column.values) > 1:
        return False
    # A class id of -1 is no class, however many rows of the first split have it.
    has_class_ids = name in first.class_names or name in card.class_names
    answers = set() if has_class_ids or not known else known.values
    return all(value.strip().lower() in STAND_INS and value not in answers for value in column.values)
