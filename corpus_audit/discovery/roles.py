"""Which column plays which role: the recognisers' proposals, weighed against each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from corpus_audit.discovery.inputs import named_text, text_candidates, unnamed_text
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight
from corpus_audit.discovery.recognisers import RECOGNISERS, records
from corpus_audit.discovery.samples import Sample
from corpus_audit.errors import listed

ANSWER_ROLES = ("label", "reference", "spans", "tags", "score", "votes", "chosen", "rejected")
Given = Mapping[str, list[str]]
"""The columns that the user gives for each role. An empty list clears the role."""


@dataclass
class Roles:
    """The proposals that were taken, put together."""

    given: Given
    columns: dict[str, list[str]] = field(default_factory=dict)
    span_settings: dict[str, str] = field(default_factory=dict)
    unnest: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    weight: int = 0
    """The weight of the strongest proposal that gave an answer; 0 if there is no answer."""

    def of(self, *roles: str) -> list[str]:
        """The columns of these roles."""
        return list(dict.fromkeys(name for role in roles for name in self.columns.get(role, [])))

    @property
    def used(self) -> list[str]:
        """The columns that have a role."""
        return self.of(*self.columns)

    @property
    def answers(self) -> list[str]:
        """The columns of answers. Of several references only the first is owed."""
        return list(dict.fromkeys(name for role in ANSWER_ROLES for name in self.of(role)[:1]))

    def is_used(self, name: str) -> bool:
        """Whether a column, a field of it, or the column that it is a field of, has a role."""
        return any(used == name or used.startswith(f"{name}.") or name.startswith(f"{used}.") for used in self.used)

    def assign(self, role: str, names: list[str], rivals: list[str] | None = None) -> None:
        """Give a role its columns, unless it has some or the user has cleared it."""
        if names and role not in self.given and role not in self.columns:
            self.columns[role] = names
            self.note_rivals(role, rivals or [])

    def note_rivals(self, role: str, rivals: list[str]) -> None:
        rivals = [name for name in dict.fromkeys(rivals) if not self.is_used(name)]
        if rivals and role in self.columns and role not in self.given:
            self.notes.append(
                f"Took '{self.columns[role][0]}' as the {role}, not {listed(rivals, 5)}. "
                f"To change that, add --column {role}=NAME."
            )

    def take(self, proposal: Proposal) -> bool:
        """Take a proposal, unless its roles or its columns are taken. The user's columns stand in for its own."""
        roles = {role: self.given.get(role, names) for role, names in proposal.roles.items()}
        new = {role: names for role, names in roles.items() if names != self.columns.get(role)}
        if not all(roles.values()) or any(role in self.columns or role in self.excluded for role in new):
            return False
        # Spans are over a column that has another role, and a text may be read as tokens.
        claimed = [name for role, names in new.items() if role != "over" for name in names]
        shared = self.of("over", "text") if "spans" in roles or "tokens" in roles else self.of("over")
        if any(self.is_used(name) and name not in shared for name in claimed):
            return False
        self.columns |= new
        self.span_settings = self.span_settings or proposal.span_settings
        self.unnest += proposal.unnest
        self.optional += proposal.optional
        self.excluded.update(proposal.excludes)
        if proposal.note and not any(role in self.given for role in roles):
            self.notes.append(proposal.note)
        if proposal.span_settings or any(role in ANSWER_ROLES for role in roles):
            self.weight = max(self.weight, proposal.weight)
        return True


def infer_roles(sample: Sample, given: Given | None = None, classes: Mapping[str, list[str]] | None = None) -> Roles:
    """The text and the answers of a sample. A data set has each task whose proposal clashes with no weightier one."""
    given = given or {}
    roles = Roles(given, {role: names for role, names in given.items() if names})
    if roles.answers:
        roles.weight = Weight.EVIDENT
    text = given.get("text") or [name for name in named_text(sample) if not roles.is_used(name)]
    evidence = Evidence(sample, text, {**(classes or {}), **sample.class_names})
    proposals = [proposal for recognise in RECOGNISERS for proposal in recognise(evidence)]
    # With no text at its top, a row's own columns describe the records in it.
    surest = max((proposal.weight for proposal in proposals), default=Weight.GUESSED)
    if not roles.answers and surest <= (Weight.GUESSED if text else Weight.NAMED):
        proposals += records.recognise(evidence, RECOGNISERS)
    passed_over = []
    for proposal in sorted(proposals, key=lambda proposal: -proposal.weight):
        is_needless_guess = proposal.weight == Weight.GUESSED and roles.weight > 0
        if is_needless_guess or not roles.take(proposal):
            passed_over.append(proposal)
    free = [name for name in text if name in roles.of("over", "tokens") or not roles.is_used(name)]
    roles.assign("text", free, [column.name for column in text_candidates(sample)])
    roles.assign("text", unnamed_text(sample, [name for name in roles.used if name not in roles.of("over")]))
    if "text" not in roles.columns and "text" not in given:
        roles = _with_the_reference_as_text(roles)
    for role in ("label", "reference", "score", "tags"):
        rivals = [p for p in passed_over if role in p.roles and p.weight >= min(roles.weight, Weight.NAMED)]
        roles.note_rivals(role, [proposal.roles[role][0] for proposal in rivals])
    # A second part of the input, such as a context, is optional if many rows do without it.
    for name in roles.of("text")[1:]:
        column = sample.get(name)
        if column and (column.plain_name == "input" or column.filled_share < 0.8):
            roles.optional.append(name)
    return roles


def _with_the_reference_as_text(roles: Roles) -> Roles:
    """The roles of a table whose only text is called `response`, `summary` or the like."""
    for role in ("reference", "output"):
        if role in roles.columns and role not in roles.given:
            columns = {"text" if name == role else name: names for name, names in roles.columns.items()}
            changed = replace(roles, columns=columns)
            return changed if changed.answers else replace(changed, weight=0)
    return roles
