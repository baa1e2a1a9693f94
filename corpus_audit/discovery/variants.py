"""Leave out the tables that are another form of one that stays: a blind copy, a subset, a union or another format.

Only tables of one split are compared, so that rows which leak into another split are always a finding. Batches and
dialects are never variants of each other, so that rows which they repeat are too.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.languages import is_arabic
from corpus_audit.discovery.omissions import Omissions
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.selection import format_rank
from corpus_audit.discovery.tables import Table

_UNION_WORDS = {"all", "combined", "merged", "full", "total", "complete"}
_VERSION_WORDS = {
    *("v", "version", "raw", "clean", "cleaned", "tok", "tokenized", "preprocessed", "processed", "normalized"),
    *("small", "mini", "tiny", "sample", "subset", "copy", "final", "new", "aug", "balanced", "imbalanced"),
}
_UNLABELLED_WORDS = {"unlabeled", "unlabelled", "blind", "raw", "unannotated", "unsupervised", "nolabel", "input"}
_ANSWERED_WORDS = {*vocabulary.LABELLED_WORDS, "public", "gold"}
_REPEATED = "the same texts are in another file of the split"
_MOSTLY = 0.8
_MANY = 0.5
_MAX_COMPARED = 12


def _spelling(cells: Sequence[str | None]) -> str:
    """A row's text without what tokenizing changes: its spaces and its letter case."""
    return "\n".join((cell or "")[:200].replace(" ", "")[:100].lower() for cell in cells)


def _has_strange_tags(table: Table, main: Table) -> bool:
    """Whether many of a table's tags are not the main table's, as where each is several raters' votes."""
    tags = main.roles.of("tags")
    own, known = (each.peek.get(tags[0]) if tags else None for each in (table, main))
    if not (own and known):
        return False
    own_tags, known_tags = set(map(str, own.items)), set(map(str, known.items))
    return len(own_tags - known_tags) * 2 > len(own_tags)


class _Compared:
    """A table, and the texts by which it is compared."""

    def __init__(self, table: Table, main: Table, sampler: Sampler) -> None:
        self.table, self._sampler = table, sampler
        self._text, self._label = main.roles.of("text"), main.roles.of("label")
        self.size = sampler.size(table.part)
        self.answers = sum(bool((c := table.peek.get(name)) and set(c.filled) - {"[]"}) for name in main.roles.answers)
        self.has_strange_tags = _has_strange_tags(table, main)

    @cached_property
    def classes(self) -> set[tuple[str | None, ...]]:
        """The labels, if the sample is of the whole table and large enough to show every class."""
        sample = self._sampler.sample(self.table.part)
        return set(sample.keys(self._label)) if sample.rows >= 100 and not sample.is_cut_short else set()

    @cached_property
    def first_texts(self) -> set[str]:
        return set(map(_spelling, self.table.peek.keys(self._text)))

    @cached_property
    def texts(self) -> set[str]:
        return set(map(_spelling, self._sampler.sample(self.table.part).keys(self._text)))

    @cached_property
    def every_first_column(self) -> set[str]:
        return {_spelling([text]) for text in self._sampler.values(self.table.part, self._text[0])}

    def share_in(self, other: _Compared, thoroughly: bool) -> float:
        """The share of this table's first texts that the other has among its first, or anywhere."""
        share = len(self.first_texts & other.first_texts) / max(len(self.first_texts), 1)
        if share >= _MOSTLY or not thoroughly or not self.first_texts:
            return share
        if len(self._text) == 1 and other.size > 2_000_000:
            return sum(text in other.every_first_column for text in self.first_texts) / len(self.first_texts)
        return len(self.first_texts & other.texts) / len(self.first_texts)


def without_variants(tables: Sequence[Table], main: Table, sampler: Sampler, omissions: Omissions) -> list[Table]:
    """The tables that stay, in their order."""
    by_split: dict[str | None, list[_Compared]] = defaultdict(list)
    for table in tables:
        if table.is_opened:
            by_split[table.split].append(_Compared(table, main, sampler))
    reasons = _other_divisions(by_split, main)
    for compared in by_split.values():
        reasons |= _variants_within([each for each in compared if each.table not in reasons], main)
    for table, reason in reasons.items():
        omissions.add(table, reason)
    return [table for table in tables if table not in reasons]


def _other_divisions(by_split: dict[str | None, list[_Compared]], main: Table) -> dict[Table, str]:
    """The tables that divide the main ones' rows into splits anew, as the folds of a cross-validation do."""
    by_key: dict[object, list[_Compared]] = defaultdict(list)
    for compared in by_split.values():
        for each in compared:
            by_key[each.table.name.key].append(each)
    own, reasons = by_key.pop(main.name.key, []), dict[Table, str]()
    if len({each.table.split for each in own}) < 2:
        return {}
    for series in by_key.values():
        if len({each.table.split for each in series}) < 2 or series[0].table.name.is_sibling_of(main.name):
            continue
        known = {text for each in own for text in each.texts}
        has_the_texts = any(len(each.first_texts & known) > _MOSTLY * len(each.first_texts) for each in series)
        if has_the_texts or _have_other_classes(series[0], own[0]):
            is_better = sum(each.answers for each in series) > sum(each.answers for each in own)
            if not is_better:
                reasons |= {each.table: f"another version of, or another task than, {main.title}" for each in series}
    return reasons


def _variants_within(compared: list[_Compared], main: Table) -> dict[Table, str]:
    if len(compared) < 2:
        return {}
    thoroughly = len(compared) <= _MAX_COMPARED
    reasons: dict[Table, str] = {}
    kept: list[_Compared] = []
    for each in sorted(
        compared, key=lambda c: (-c.answers, c.has_strange_tags, len(c.table.name.key), format_rank(c.table), -c.size)
    ):
        if any(_is_another_task(each.table, other.table) for other in compared[:_MAX_COMPARED]):
            reasons[each.table] = "another language with other columns"
            continue
        rivals = [other for other in kept if not each.table.name.is_sibling_of(other.table.name)][: _MAX_COMPARED * 3]
        if reason := next(filter(None, (_why_a_variant(each, other, thoroughly) for other in rivals)), None):
            reasons[each.table] = reason
            continue
        # A table that holds one that was kept takes its place. One that holds several is their union.
        held = [o for o in rivals if o.answers <= each.answers and _why_a_variant(o, each, thoroughly)]
        if len(held) > 1 and _UNION_WORDS.intersection(each.table.name.key):
            reasons[each.table] = "it is the other files put together"
            continue
        reasons |= {other.table: _REPEATED for other in held}
        kept = [*(other for other in kept if other not in held), each]
    return reasons


def _why_a_variant(each: _Compared, other: _Compared, thoroughly: bool) -> str | None:
    name, other_name = each.table.name, other.table.name
    own_words, other_words = name.differing(other_name), other_name.differing(name)
    has_the_name = (own_words | other_words) <= {"csv", "tsv", "json", "jsonl", "parquet", "xlsx"}
    if has_the_name and format_rank(each.table) != format_rank(other.table):
        return "the same name is there in another format"
    if each.answers < other.answers and _is_another_kind(each.table, other.table):
        return "another file of the split has the answers"
    is_named_so = not (own_words and other_words) or bool((own_words | other_words) & _VERSION_WORDS)
    is_an_export = format_rank(each.table) != format_rank(other.table)
    is_a_subset = each.size < _MOSTLY * other.size and each.table.peek.columns.keys() <= other.table.peek.columns.keys()
    has_other_answers = each.answers < other.answers or (thoroughly and _have_other_classes(each, other))
    # Files of one delivery share a format. An export in another, with many of the texts, is an earlier or later state.
    if is_an_export and each.share_in(other, thoroughly) >= _MANY:
        return _REPEATED
    if (is_named_so or is_a_subset or has_other_answers) and each.share_in(other, thoroughly) >= _MOSTLY:
        return _REPEATED
    return None


def _have_other_classes(one: _Compared, other: _Compared) -> bool:
    """Whether two tables each have several classes, and share the fewer of them."""
    have_several = len(one.classes) > 1 and len(other.classes) > 1
    return have_several and len(one.classes & other.classes) * 2 < len(one.classes | other.classes)


def _is_another_task(table: Table, other: Table) -> bool:
    """Whether a table is in another language than an Arabic one, and lacks its dialect tags."""
    words = table.name.differing(other.name)
    is_foreign = table.name.is_sibling_of(other.name) and not table.name.is_chunk and not any(map(is_arabic, words))
    return is_foreign and bool(other.peek.named(["dialect"])) and not table.peek.named(["dialect"])


def _is_another_kind(table: Table, other: Table) -> bool:
    """Whether a table with no answers is meant to have none. One that has only lost the column is a fault."""
    has_other_columns = not other.has(list(table.peek.columns))
    further_words = {word for word in table.name.differing(other.name) if not word.isdigit()}
    is_derived = bool(further_words) and not other.name.differing(table.name)
    is_named_so = _UNLABELLED_WORDS.intersection(table.name.key) or _ANSWERED_WORDS & other.name.differing(table.name)
    return has_other_columns or is_derived or table.format == "txt" or bool(is_named_so)
