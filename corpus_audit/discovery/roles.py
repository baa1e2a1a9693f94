"""Which column plays which role, from the names and contents of the first split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.samples import Column, Sample
from corpus_audit.discovery.spans import infer_spans
from corpus_audit.errors import listed


def text_columns(sample: Sample) -> tuple[list[str], list[str]]:
    """The columns that make up the text, and the others that could as well have been it."""
    for first, others in vocabulary.TEXT_WITH.items():
        if (found := sample.named([first])) and (companions := sample.named(others)):
            return [column.name for column in found + companions], []
    for name in sample.columns:
        if numbered := re.fullmatch(r"((?:sent|text|question|sentence|s|q)_?)(1|a)", vocabulary.plain(name)):
            second = sample.named([numbered[1] + {"1": "2", "a": "b"}[numbered[2]]])
            if second:
                return [name, second[0].name], []
    if fields := _parallel_fields(sample):
        return fields[:1], []
    names = (*vocabulary.TEXT, *(name for name in map(vocabulary.plain, sample.columns) if name.endswith("_text")))
    named = [c for c in sample.named(dict.fromkeys(names)) if _is_text(c) or vocabulary.plain(c.name) == "text"]
    if named:
        return [named[0].name], [column.name for column in named[1:]]
    has_a_role = sample.named([*vocabulary.ID, *vocabulary.GROUP, *vocabulary.DIALECT, "label", "url"])
    longest = sorted((c for c in sample.columns.values() if c.length and c not in has_a_role), key=lambda c: -c.length)
    longest = [column for column in longest if _is_text(column)] or sample.named(vocabulary.TEXT) or longest
    # Of several columns of about one length, such as a sentence and its translation, the first is the input.
    alike = [c.name for c in sample.columns.values() if c in longest and c.length * 2 >= longest[0].length]
    return alike[:1], alike[1:]


class Roles:
    """The contract's `columns`, `spans`, `labels` and `checks`, and the lists to unnest."""

    def __init__(self, samples: Sequence[Sample], given: Mapping[str, Any], classes: Mapping[str, list[str]]) -> None:
        self._samples, self._first, self._given = samples, samples[0], given
        self._classes = {**classes, **self._first.class_names}
        self.columns: dict[str, list[str]] = {role: _listed(names) for role, names in given.items() if names}
        self.checks: dict[str, dict[str, Any]] = {}
        self.notes: list[str] = []
        text, rivals = text_columns(self._first)
        self._take("text", text)
        self.spans = infer_spans(self._first, self.columns["text"])
        self._find_answers()
        self._note_rivals("text", [name for name in rivals if not self._is_used(name)])
        self._find_scopes()
        self._find_id()
        self.unnest = [
            column.name
            for name in self.columns["text"] + self.columns.get("reference", [])
            if (column := self._first.get(name)) and column.name != name and column.shape == "list"
        ]
        self.labels = self._classes.get(self.columns.get("label", [""])[0], [])

    def _find_answers(self) -> None:
        first = self._first
        text = first.get(self.columns["text"][0])
        fields = _parallel_fields(first)
        if text and text.shape == "chat":
            if any('"assistant"' in cell or '"gpt"' in cell or '"model"' in cell for cell in text.filled[:200]):
                self._take("reference", [text.name])
        elif fields[:1] == self.columns["text"] and len(fields) > 1:
            self._take("reference", fields[1:2])
            self.notes.append(
                f"Took {fields[0]} as the text and {fields[1]} as the reference. Swap them under `columns`."
            )
        over = self.spans and self.spans.get("over")
        if over and not self._is_used(over) and vocabulary.plain(over) in (*vocabulary.OUTPUT, *vocabulary.REFERENCE):
            self._take("output", [over])
        texts = [column for column in first.columns.values() if _is_text(column) and column.name not in self._classes]
        self._choose("output", (c for c in first.named(vocabulary.OUTPUT) if c in texts))
        if "output" not in self.columns and first.named(["system"]) and first.named(vocabulary.RATER):
            self._choose("output", (c for c in first.named(["output", "target"]) if c in texts))
        self._choose("reference", (c for c in first.named(vocabulary.REFERENCE) if c in texts))
        if "reference" in self.columns:
            self._choose("output", (c for c in first.named(["output"]) if c in texts))
        suffixed = [n for n in map(vocabulary.plain, first.columns) if n.endswith("_label") and "dialect" not in n]
        named = first.named(dict.fromkeys([*vocabulary.LABEL, *suffixed, *map(vocabulary.plain, self._classes)]))
        self._choose("label", (column for column in named if self._is_label(column)))
        if text and text.shape == "list" and (label := first.get(self.columns.get("label", [""])[0])) and label.shape:
            self.notes.append("The text is a list of tokens, and its tags are compared as a set.")
        texts_named = list(map(vocabulary.plain, self.columns["text"]))
        if texts_named[0] in ("instruction", "prompt") and self.columns["text"][1:] not in ([], ["input"]):
            self.checks["values"] = {"optional": self.columns["text"][1:]}

    def _find_scopes(self) -> None:
        first, text = self._first, [*self.columns["text"], *self.columns.get("output", [])]
        perhaps = [c for c in first.named(vocabulary.PERHAPS_DIALECT) if self._is_everywhere(c) and not c.shape]
        self._choose("dialect", [*first.named(vocabulary.DIALECT), *perhaps], rivals_among=vocabulary.DIALECT)
        self._choose("group", (c for c in first.named(vocabulary.GROUP) if self._is_everywhere(c)))
        if "group" in self.columns and "group" not in self._given:
            self.checks["group_leakage"] = {"severity": "warn"}
        # Comparing rows only within a rater hides real repeats, so it is done only where it explains most of them.
        scope = self.columns["text"]
        for role, names in (("system", vocabulary.SYSTEM), ("rater", vocabulary.RATER)):
            found = [c for c in first.named(names) if self._is_everywhere(c) and c.length < 40 and not c.shape]
            if found and self._explains_repeats(scope, found[0].name):
                self._choose(role, found[:1])
                scope = [*scope, found[0].name]
        dialect = self.columns.get("dialect", [""])[0]
        if dialect and self._explains_repeats([*scope, *text], dialect):
            self.checks["unique_text"] = {"per": ["dialect"]}
            self.notes.append(f"Texts recur from one '{dialect}' to the next, so repeats are counted within each.")

    def _find_id(self) -> None:
        within = [name for role in ("system", "rater") for name in self.columns.get(role, [])]
        is_unnested = any("." in name and name not in self._first.columns for name in self.columns["text"])
        for column in self._first.named(vocabulary.ID):
            if self._is_used(column.name) or column.nested or len(column.filled) * 2 <= len(column.cells):
                continue
            if is_unnested and any(c.shape == "list" for n in self.columns["text"] if (c := self._first.get(n))):
                return
            for key in ([column.name], [column.name, *self.columns.get("dialect", [])]):
                slack = 0 if len(key) == 1 and self._explains_repeats(key, self.columns.get("dialect", [""])[0]) else 1
                if all(_is_nearly_unique(sample, [*key, *within], slack) for sample in self._samples):
                    self._take("id", key)
                    return
            self.notes.append(f"'{column.name}' repeats too often to be an id. Name it in columns.id if it should not.")

    def _explains_repeats(self, key: list[str], by: str) -> bool:
        """Whether many rows repeat this key, and most of them differ in another column."""
        for sample in self._samples:
            repeats = sample.rows - sample.distinct(key)
            if by and repeats * 4 >= sample.rows and (sample.rows - sample.distinct([*key, by])) * 4 < repeats:
                return True
        return False

    def _is_label(self, column: Column) -> bool:
        if column.name in self._classes:
            return vocabulary.plain(column.name) not in (*vocabulary.DIALECT, *vocabulary.PERHAPS_DIALECT)
        if any(
            isinstance(item, dict | list)
            for value in column.nested
            for item in [value, *value][isinstance(value, list) :]
        ):
            return False
        is_surely_one = vocabulary.plain(column.name) in vocabulary.LABEL[:7]
        return is_surely_one or (self._is_filled(column) and (column.is_categorical or column.length <= 30))

    def _is_filled(self, column: Column) -> bool:
        return len(column.filled) >= 0.9 * len(column.cells) > 0 or vocabulary.plain(column.name) == "category"

    def _is_everywhere(self, column: Column) -> bool:
        found = [sample.get(column.name) for sample in self._samples]
        return all(other and len(other.filled) == len(other.cells) for other in found)

    def _is_used(self, name: str) -> bool:
        spans = self.spans["column"] if self.spans else None
        return name == spans or any(
            name == used or used.startswith(f"{name}.") for names in self.columns.values() for used in names
        )

    def _take(self, role: str, names: list[str]) -> None:
        if role not in self._given:
            self.columns.setdefault(role, names)

    def _choose(self, role: str, candidates: Iterable[Column], rivals_among: Sequence[str] | None = None) -> None:
        free = [column.name for column in candidates if not self._is_used(column.name)]
        if free and role not in self.columns:
            self._take(role, free[:1])
            self._note_rivals(
                role, [n for n in free[1:] if rivals_among is None or vocabulary.plain(n) in rivals_among]
            )

    def _note_rivals(self, role: str, rivals: list[str]) -> None:
        if rivals and role not in self._given:
            self.notes.append(
                f"Took '{self.columns[role][0]}' as the {role}, not {listed(rivals, 5)}. "
                f"To change that, add --column {role}=NAME."
            )


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _is_text(column: Column) -> bool:
    """Words, a list of words or a chat, and not categories or structs."""
    if column.shape == "chat":
        return True
    items = [item for value in column.nested for item in (value if isinstance(value, list) else [value])]
    return bool(column.filled) and not column.is_categorical and all(isinstance(item, str) for item in items)


def _is_nearly_unique(sample: Sample, key: list[str], slack: int) -> bool:
    """A few repeats are faults to report; many mean that the column is something else."""
    if not sample.get(key[0]):
        return True
    return sample.rows - sample.distinct(key) <= slack * max(0.1 * sample.rows, min(2, (sample.rows - 1) // 2))


def _parallel_fields(sample: Sample) -> list[str]:
    """The languages of a `translation` struct, or the turns of conversations that are lists of {text: ...}."""
    for column in sample.named(["translation"]):
        if column.nested and isinstance(first := column.nested[0], dict):
            languages = [key for key, value in first.items() if isinstance(value, str)]
            return [f"{column.name}.{language}" for language in languages]
    if any(_is_text(column) for column in sample.named(vocabulary.TEXT)):
        return []
    return [
        f"{column.name}.{key}"
        for column in sample.columns.values()
        if column.shape == "list" and column.nested and isinstance(turn := column.nested[0][0], dict)
        for key in [next((key for key in ("text", "utterance") if key in turn), None)]
        if key and not any(start in turn for start in vocabulary.SPAN_FIELDS["start"])
    ]
