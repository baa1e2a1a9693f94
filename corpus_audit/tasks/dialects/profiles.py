"""Count the marks of dialects under each tag, in each column that the tag may describe."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.languages.expected import TextColumn, text_columns
from corpus_audit.text.dialects.marks import find_marks
from corpus_audit.text.languages import are_in_arabic

MAX_TAGS = 200
"""A column with more values is no list of dialects. The commonest are profiled."""
STANDARD_EXAMPLES = 3
_MIN_STANDARD_SHARE = 0.1


class Example(NamedTuple):
    """A row that reads as Standard Arabic. The most standard sorts first."""

    rank: float
    seq: int
    split: str
    text: str


@dataclass
class Profile:
    """The Arabic texts of one tag in one column."""

    filled_rows: int = 0
    """Its rows with a text in any language."""
    rows: int = 0
    marked_rows: int = 0
    standard_rows: int = 0
    """Rows with no mark, of whose words a tenth are typical of Standard Arabic."""
    words: int = 0
    standard_words: int = 0
    marks: Counter[tuple[str, int]] = field(default_factory=Counter)
    """By word, with the bits of the areas that use it."""
    examples: list[Example] = field(default_factory=list)

    def __add__(self, other: Profile) -> Profile:
        total = Profile(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))
        total.examples = sorted(total.examples)[:STANDARD_EXAMPLES]
        return total

    @property
    def is_arabic(self) -> bool:
        return self.rows > self.filled_rows / 2

    @property
    def strength(self) -> float:
        """The marks in a hundred words."""
        return 100 * self.marks.total() / max(self.words, 1)


Profiles = dict[str, dict[TextColumn, dict[str, Profile]]]
"""By tag, column and split."""


def profiles(context: CheckContext) -> Profiles:
    """The profiles of all splits, with the commonest tag first."""
    return context.memoize("dialect profiles", partial(_profiles, context))


def pooled(by_split: dict[str, Profile]) -> Profile:
    return sum(by_split.values(), Profile())


def _profiles(context: CheckContext) -> Profiles:
    commonest = f"""
        select dialect from rows where dialect is not null
        group by dialect order by count(*) desc, dialect limit {MAX_TAGS}
    """
    tags = [tag for (tag,) in context.fetch(commonest)]
    found: Profiles = {tag: defaultdict(dict) for tag in tags}
    for split in context.splits.values():
        for column in text_columns(context, split, "output", "chosen") if tags else []:
            sql = f"select seq, dialect, {column.name} from {split.view} where not blank({column.name})"
            for by_tag in context.map_batches(partial(_of_rows, tags, split), sql, split):
                for tag, profile in by_tag.items():
                    by_split = found[tag][column]
                    by_split[split.name] = by_split.get(split.name, Profile()) + profile
    return found


def _of_rows(tags: list[str], split: Split, batch: pa.RecordBatch) -> dict[str, Profile]:
    codes = pc.index_in(batch["dialect"], pa.array(tags)).fill_null(len(tags)).to_numpy()
    filled = np.bincount(codes, minlength=len(tags) + 1)
    is_arabic = are_in_arabic(batch[2])
    batch, codes = batch.filter(is_arabic), codes[is_arabic]
    marks = find_marks(batch[2])
    is_standard = (marks.marked == 0) & (marks.standard >= np.maximum(_MIN_STANDARD_SHARE * marks.words, 1))
    counted = (None, marks.marked > 0, is_standard, marks.words, marks.standard)
    sums = np.array([np.bincount(codes, weights, len(filled)) for weights in counted], np.int64)
    found = {code: Profile(int(filled[code]), *sums[:, code].tolist()) for code in np.flatnonzero(filled).tolist()}

    forms = pa.table({"code": codes[marks.rows], "form": marks.forms, "areas": marks.areas})
    by_form = forms.group_by(forms.column_names, use_threads=False).aggregate([([], "count_all")])
    for code, form, areas, count in zip(*(column.to_pylist() for column in by_form.columns), strict=True):
        found[code].marks[form, areas] = count
    ranks = -marks.standard / np.sqrt(np.maximum(marks.words, 1))
    for code, profile in found.items():
        rows = np.flatnonzero(is_standard & (codes == code))
        for row in rows[ranks[rows].argsort(kind="stable")[:STANDARD_EXAMPLES]].tolist():
            profile.examples.append(Example(ranks[row], batch["seq"][row].as_py(), split.name, batch[2][row].as_py()))
    return {tags[code]: profile for code, profile in found.items() if code < len(tags)}
