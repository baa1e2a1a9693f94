"""What makes two rows the same: the dialect, group, system, rater and id, and what tells repeats apart."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.recognisers.dialects import dialect_columns
from corpus_audit.discovery.roles import Roles
from corpus_audit.discovery.samples import Sample

Checks = dict[str, dict[str, Any]]
_BY_DESIGN = 0.25
"""From this share of a split's rows up, repeats are how the data is laid out. Fewer are faults."""


def identify(roles: Roles, samples: Sequence[Sample], from_names: Sequence[str]) -> Checks:
    """Adds the roles that identify a row, and returns the settings of the checks that compare rows.

    `samples` has one for each split, and `from_names` are the columns that the files' names give.
    """
    identity = _Identity(roles, samples)
    identity.find_dialect()
    identity.find_group()
    identity.allow_several_languages()
    identity.find_systems_and_raters()
    identity.find_what_tells_repeats_apart()
    identity.find_id(from_names)
    return dict(identity.checks)


class _Identity:
    def __init__(self, roles: Roles, samples: Sequence[Sample]) -> None:
        self._roles, self._samples, self._first = roles, samples, samples[0]
        self.checks: Checks = defaultdict(dict)
        self._key = roles.of("text", "choices", "chosen", "rejected")
        """The columns in which two rows must agree to be repeats."""
        self._apart: list[str] = []

    def find_dialect(self) -> None:
        roles = self._roles
        found = [c for c in dialect_columns(self._first) if c.name in roles.of("label") or not roles.is_used(c.name)]
        # Of many languages, only some have dialects.
        if any(len(column.values) > 2 for column in self._free(vocabulary.LANGUAGE)):
            found = [column for column in found if column.filled_share >= 0.5]
        if roles.of("choices"):
            found = [column for column in found if column.plain_name in vocabulary.DIALECT]
        rivals = [column.name for column in found[1:] if column.plain_name in vocabulary.DIALECT]
        roles.assign("dialect", [column.name for column in found[:1]], rivals)
        # A text from a country need not be in its dialect.
        if found and "dialect" not in roles.given and vocabulary.words_of(found[0].name) & vocabulary.PLACE_WORDS:
            self.checks["dialect_strength"]["severity"] = "warn"

    def allow_several_languages(self) -> None:
        """Where a column gives each row's language, a row that is not in the commonest one is no fault."""
        if any(len(column.values) > 1 for column in self._free(vocabulary.LANGUAGE)):
            self.checks["language"]["severity"] = "warn"

    def find_group(self) -> None:
        found = [column for column in self._free(vocabulary.GROUP) if self._is_everywhere(column)]
        # A `group` with a few large values is a kind of row, which every split is meant to have.
        found = [c for c in found if c.plain_name != "group" or len(c.values) * 20 >= len(c.filled)]
        self._take_group([column.name for column in found[:1]])

    def find_systems_and_raters(self) -> None:
        ids = [column.name for column in self._free(vocabulary.ID)[:1]]
        for role, names in (("system", vocabulary.SYSTEM), ("rater", vocabulary.RATER)):
            for column in self._free(names):
                if column.length > 60 or column.filled_share < 0.5:
                    continue
                # A few items may go to a second rater, and keep their id. A repeat with a new id is a repeat.
                is_overlap = role == "rater" and self._tells_apart([*self._key, *ids], column.name, 0 if ids else 0.05)
                is_inline = self._roles.span_settings.get("layout") == "inline"
                # A long file that is sorted by rater shows only its first one.
                is_overlap = is_overlap or (len(column.values) == 1 and self._first.is_cut_short)
                if is_inline or is_overlap or self._tells_apart(self._key, column.name, _BY_DESIGN):
                    self._roles.assign(role, [column.name])
            self._key += self._roles.of(role)

    def find_what_tells_repeats_apart(self) -> None:
        roles = self._roles
        # One source may be rendered in each dialect or language. One text cannot be in two.
        if roles.of("reference", "output"):
            for name in [*roles.of("dialect"), *(column.name for column in self._free(vocabulary.LANGUAGE))]:
                if self._tells_apart(self._key, name, least_explained=0):
                    self._compare_within("dialect" if name in roles.of("dialect") else name, name, ["unique_text"])
                elif name in roles.of("dialect") and self._may_recur_unseen():
                    self.checks["unique_text"].setdefault("per", []).append("dialect")
        self._key += roles.of("output")
        whole_input = ["unique_text", "leakage", "label_conflicts"]
        if roles.answers:
            # A subject may be an object, as the two spans of a coreference question are.
            objects = [c for c in self._first.named(vocabulary.SUBJECT_OF_ROW) if c.keys and not roles.is_used(c.name)]
            for column in [*self._free(vocabulary.SUBJECT_OF_ROW), *objects]:
                least = 0.1 if column.plain_name in ("topic", "category") else 0
                if self._tells_apart(self._key, column.name, least, least_explained=0.3):
                    self._compare_within(column.name, column.name, whole_input)
            for column in self._free(vocabulary.LANGUAGE):
                if self._tells_apart(self._key, column.name, _BY_DESIGN):
                    self._compare_within(column.name, column.name, ["unique_text"])
        for column in self._first.columns.values():
            is_input = (
                column.is_text and column.words >= 3 and not roles.is_used(column.name) and column.filled_share >= 0.9
            )
            if is_input and self._tells_apart(self._key, column.name, _BY_DESIGN):
                self._compare_within(column.name, column.name, whole_input)
        for name in roles.of("reference")[:1]:
            if name not in self._key and self._tells_apart(self._key, name, least_explained=0):
                self._compare_within("reference", name, ["unique_text"])

    def find_id(self, from_names: Sequence[str]) -> None:
        """A few repeats of an id are faults. It takes a second column only where that is plainly how it is meant."""
        roles = self._roles
        found = [column.name for column in self._free(vocabulary.ID) if column.filled_share > 0.5]
        if not found or roles.unnest or "id" in roles.given:
            return
        is_inline = roles.span_settings.get("layout") == "inline"
        if sound := [name for name in found if is_inline or not self._repeats_by_design(name, from_names)]:
            self._take_id(sound[0])
            return
        within = roles.of("system", "rater")
        documents = [column.name for column in self._free(["document", "doc"])]
        # Each system's output of a source may have that source's id.
        least_explained = 1 if roles.of("output") else 0.75
        for name, second in product(found, [*roles.of("dialect"), *self._apart, *from_names, *documents]):
            if second in roles.of("reference") or not self._tells_apart([name, *within], second, 0, least_explained):
                continue
            # Where a text has a row for each reference, the two may name the text and not the row.
            if set(roles.of("reference")) & set(self._apart) and self._repeats([name, second, *within]):
                found, within = [name], [second, *within]
                break
            self._take_id_within(name, second)
            return
        name, key = found[0], [found[0], *within]
        if self._repeats(key) == self._repeats([*key, *roles.of("text")[:1]]):
            roles.notes.append(f"'{name}' names a text that has several rows, so it is not taken as the id.")
        else:
            roles.assign("id", [name])
            self.checks["unique_ids"]["severity"] = "warn"
            roles.notes.append(f"'{name}' repeats so often that it may be no id, so its repeats only warn.")

    def _may_recur_unseen(self) -> bool:
        """Whether the text is a source in another language, whose other renderings may lie beyond the samples."""
        text = self._first.get(self._roles.of("text")[0])
        return bool(text and not text.is_arabic) and self._first.is_cut_short

    def _take_id(self, name: str) -> None:
        """No split owes an id. One that only some have is left aside, unless that would hide a fault in it."""
        having = [column for sample in self._samples if (column := sample.get(name))]
        is_faultless = all(len(column.values) == len(column.cells) for column in having)
        if is_faultless and len(having) < len(self._samples):
            self._roles.notes.append(f"'{name}' is not in every split, so it is not taken as the id.")
        else:
            self._roles.assign("id", [name])

    def _repeats_by_design(self, name: str, from_names: Sequence[str]) -> bool:
        """Whether an id repeats in many rows, or only in rows of one text that something else tells apart."""
        roles = self._roles
        key = [name, *roles.of("system", "rater")]
        if self._first.repeats(key) > max(1, _BY_DESIGN * self._first.rows):
            return True
        if any(self._tells_apart(key, column, _BY_DESIGN) for column in from_names):
            return True
        has_renderings = bool(self._apart or roles.of("output"))
        return has_renderings and 0 < self._repeats(key) == self._repeats([*key, *roles.of("text")])

    def _repeats(self, key: list[str]) -> int:
        return sum(sample.repeats(key) for sample in self._samples if sample.get(key[0]))

    def _take_id_within(self, name: str, second: str) -> None:
        roles = self._roles
        roles.assign("id", [name, second])
        roles.notes.append(f"'{name}' recurs from one '{second}' to the next, so the two identify a row together.")
        # Rows with one id and one label are renderings of one text, and belong on one side of a split.
        label = roles.of("label")
        if second in roles.of("dialect") and label and label != [second]:
            pairs = {pair for sample in self._samples if sample.get(label[0]) for pair in sample.keys([name, *label])}
            pairs = {pair for pair in pairs if all(pair)}
            if len(pairs) <= 1.05 * len({pair[0] for pair in pairs}):
                self._take_group([name])

    def _take_group(self, names: list[str]) -> None:
        if names and "group" not in self._roles.given and "group" not in self._roles.columns:
            self._roles.assign("group", names)
            self.checks["group_leakage"]["severity"] = "warn"

    def _compare_within(self, scope: str, column: str, checks: list[str]) -> None:
        # Within a column that some split lacks, as a blind one may, none of that split's leaks would be found.
        is_in_every_split = all(sample.get(column) for sample in self._samples)
        is_wanted = {"leakage": is_in_every_split, "label_conflicts": bool(self._roles.of("label"))}
        for check in checks:
            if is_wanted.get(check, True):
                self.checks[check].setdefault("per", []).append(scope)
        self._key.append(column)
        self._apart.append(column)
        self._roles.notes.append(f"Texts recur with another '{column}', so rows repeat only if that is the same too.")

    def _tells_apart(self, key: list[str], by: str, least_share: float = 0, least_explained: float = 0.75) -> bool:
        """Whether, in some split, this share of rows repeats a key, and this share of those differs in a column."""
        for sample in self._samples:
            repeats = sample.repeats(key)
            if repeats and repeats >= least_share * sample.rows:
                explained = repeats - sample.repeats([*key, by])
                if explained > 0 and explained >= least_explained * repeats:
                    return True
        return False

    def _free(self, names: Sequence[str]) -> list[Column]:
        return [c for c in self._first.named(names) if c.is_scalar and not self._roles.is_used(c.name)]

    def _is_everywhere(self, column: Column) -> bool:
        found = [sample.get(column.name) for sample in self._samples]
        return all(other and other.filled_share == 1 for other in found)
