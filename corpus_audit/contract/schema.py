"""The keys of a contract."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator

from corpus_audit.contract.check_settings import CheckSettings
from corpus_audit.contract.claims import Claim
from corpus_audit.contract.classifiers import Classifier
from corpus_audit.contract.columns import Columns, Shape
from corpus_audit.contract.content import Benchmark, Embeddings
from corpus_audit.contract.parts import Files, Part, Parts
from corpus_audit.contract.review import Review
from corpus_audit.contract.scoring import GOLD_ROLES, GoldRole, Leaderboard, Submission
from corpus_audit.contract.sections import Name, Section, Value, as_list
from corpus_audit.contract.spans import INLINE_COLUMN, Spans
from corpus_audit.contract.watching import Channel, Watch


class Expectation(Section):
    """A Great Expectations expectation."""

    type: Name
    """Its name, such as expect_column_value_lengths_to_be_between."""
    kwargs: dict[str, Any] = {}
    """Its arguments."""


class Contract(Section):
    """What a data set is made of, and what it must satisfy."""

    name: Annotated[Value, Field(min_length=1, max_length=200)]
    """The data set's name. Audits under one name share a history."""
    source: str = ""
    """A folder, file or archive, relative to this file, or hf://datasets/OWNER/NAME[@REV]. Optional with an inbox."""
    config: Name | None = None
    """The config of the data set card that the splits belong to."""
    splits: dict[Name, Parts] = {}
    """The splits, in order: leakage is measured against those above."""
    columns: Columns = Columns.model_construct(text=[])
    shapes: dict[Name, Shape] = {}
    """What a text column holds: text, list or chat; or flags for a label. The default is what the first rows hold."""
    rows: dict[Name, Annotated[int, Field(ge=0)]] = {}
    """The fewest rows that are owed, by split."""
    tags: list[Value] = []
    """The entity types or tags that are allowed."""
    labels: list[Value] = []
    """The labels that are allowed."""
    dialects: Annotated[
        dict[str, Annotated[int, Field(ge=0)]],
        BeforeValidator(
            lambda value: dict.fromkeys(map(str, value), 0) if isinstance(value, list) else value,
            json_schema_input_type=list[str] | dict[str, int],
        ),
    ] = {}
    """The dialect tags that are allowed, or each with the fewest rows owed over all splits."""
    target_label: dict[str, Value] = {}
    """For rewriting tasks: the label that each label is to be turned into."""
    spans: Spans | None = None
    languages: dict[Literal["text", "reference", "output"], Name] = {}
    """The language that was ordered for each role, as an ISO 639 code."""
    glossary: Name | None = None
    """A table of source terms and the target term that each must get, relative to this file."""
    benchmarks: dict[Name, Benchmark] = {}
    """The owner's benchmarks, whose items no row may contain."""
    embeddings: Embeddings | None = None
    """A model that finds rows that are alike in meaning."""
    waivers: Name | None = None
    """A CSV file of findings that are known and excused, relative to this file."""
    review: Review | None = None
    checks: dict[Name, CheckSettings] = {}
    """Overrides, by the name of the check."""
    expectations: dict[Name, Expectation] = {}
    """Great Expectations expectations, each a check under its key."""
    rules: dict[Name, Name] = {}
    """SQL that selects the offending rows from `rows`, each a check under its key."""
    classifiers: dict[Name, Classifier] = {}
    """Models that label the texts, each under its key."""
    submissions: dict[Name, Submission] = {}
    """Systems' predictions, each scored under its key."""
    spbleu: Name | None = None
    """Also give spBLEU: flores200, or the path of a SentencePiece model."""
    tables: dict[Name, Annotated[Files, BeforeValidator(lambda files: files, json_schema_input_type=str | Files)]] = {}
    """Published tables, for `leaderboard` and `claims`."""
    leaderboard: Leaderboard | None = None
    claims: list[Claim] = []
    """Published values, each held against a measured one."""
    watch: Watch | None = None
    deliveries: Literal["replace", "batches"] = "replace"
    """Whether each delivery replaces the last, or they add up."""
    # A URL may hold a secret, so this key is never written to the store.
    notify: Annotated[list[Channel], BeforeValidator(as_list, json_schema_input_type=Channel | list[Channel])] = Field(
        [], exclude=True
    )
    """Where notices go."""
    notes: list[str] = []
    """Remarks for whoever reads the audit."""

    @field_validator("labels", "target_label", "dialects", "tags")
    @classmethod
    def _has_its_column[T](cls, value: T, info: Any) -> T:
        role = {"dialects": "dialect", "tags": "tags"}.get(info.field_name, "label")
        if value and "columns" in info.data and not getattr(info.data["columns"], role):
            raise ValueError(f"nothing would be checked against it. Name the column in columns.{role}")
        return value

    def with_source(self, source: str) -> Self:
        return self.model_copy(update={"source": source})

    def settings(self, check: str) -> CheckSettings:
        """Return what the contract says under `checks` for this check, or the defaults."""
        return self.checks.get(check) or CheckSettings()

    def roles(self) -> dict[str, list[str]]:
        """The columns of each mapped role, with the spans and the text that they are over."""
        roles = self.columns.by_role()
        if self.spans:
            over = self.spans.over or ("output" if self.columns.output else "text")
            is_a_column = any(over in columns for columns in roles.values()) and self.spans.over
            roles["over"] = [over] if is_a_column else roles.get(over, [over])[:1]
            roles["spans"] = [self.spans.column or INLINE_COLUMN]
        return roles

    def per_names(self) -> list[str]:
        """Every role or column that some check's `per` names."""
        return list(dict.fromkeys(name for settings in self.checks.values() for name in settings.per))

    def predicted_role(self, submission: Submission) -> GoldRole:
        """Return the role that a submission predicts: by its `predicts`, else its `column`, else the first mapped."""
        roles = self.roles()
        by_column = (role for role in GOLD_ROLES if submission.column in roles.get(role, []))
        return submission.predicts or next(by_column, None) or next((r for r in GOLD_ROLES if r in roles), "label")

    def judges(self) -> list[str]:
        """Return the names of the pretrained classifiers that predict labels."""
        return [
            name
            for name, classifier in self.classifiers.items()
            if not classifier.is_probe and classifier.predicts == "label"
        ]

    def pretrained(self) -> list[str]:
        """Return the names of the pretrained classifiers, whatever they predict."""
        return [name for name, classifier in self.classifiers.items() if not classifier.is_probe]

    def parts(self) -> Iterator[Part]:
        for parts in self.splits.values():
            yield from parts

    def source_of(self, part: Part) -> str:
        """Return the part's own source, or the delivery's."""
        return part.source or self.source

    def earlier(self, split: str) -> list[str]:
        """Return the names of the splits that stand above this one."""
        names = list(self.splits)
        return names[: names.index(split)]

    def is_owners(self, split: str) -> bool:
        """Whether the split comes from a source of its own, and not with the delivery."""
        return any(part.source for part in self.splits[split])

    def is_private(self, split: str) -> bool:
        """Return whether a part of the split is private. By default those with a source of their own are."""
        return any(bool(part.source) if part.private is None else part.private for part in self.splits[split])
