"""Annotation that no check looks at."""

import re

from corpus_audit.checks.annotations import GROUP
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.engine.columns import IGNORED, column_roles, unchecked_columns
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split

_ANSWER_ROLES = {*GOLD_ROLES, "dialect"}
_ANNOTATION_WORDS = re.compile(
    r"(label|tag|class|category|categories|annotation|sentiment|polarity|emotion|stance|intent|entity|entities|span|slot"
    r"|answer|reference|translation|summary|target|gold|score|rating|vote|dialect|ner|sarcasm|toxic|offensive"
    r"|تصنيف|التصنيف|الفئة|المشاعر|اللهجة|الترجمة|الإجابة)s?"
)
_NO_ANNOTATION_ENDINGS = ("id", "language", "lang")
_OFFSET_FIELDS = re.compile(r"""["'](\w*_)?(start|begin)(_\w*)?["']\s*:""")


@check(
    group=GROUP,
    title="Annotation that was not checked",
    scope="all",
    uses=("rules", "expectations"),
    severity="warn",
    counts="gap",
    problem="in what was checked",
    remedy="Nothing is asked of the vendor.",
    advice="Give each column of annotation a role or a rule, or list it under `columns.ignore`.",
)
def coverage(context: CheckContext) -> Query:
    """Some kind of answer is mapped, and each column that looks like annotation has a role, a rule or `ignore`."""
    splits = list(context.splits.values())
    columns = column_roles(splits[0].contract, [split.record for split in splits])
    unchecked = [column.name for column in unchecked_columns(splits[0].contract, columns) if column.reason != IGNORED]
    shared = {name for split in splits if not split.contract.is_private(split.name) for name in split.record.columns}
    reason = "the column looks like annotation, and nothing checks it"
    findings = [
        {"value": name, "private": name not in shared, "reason": reason}
        for name in unchecked
        if _looks_like_annotation(name, splits)
    ]
    has_answers = _ANSWER_ROLES & set(context.contract.roles()) or splits[0].shape("text") == "chat"
    if not (has_answers or findings):
        findings.append({"private": False, "reason": "no answer is mapped, so only the texts were checked"})
    return context.findings_from_rows(findings)


def _looks_like_annotation(column: str, splits: list[Split]) -> bool:
    """Return whether a column has the name of an annotation, or offsets in its first cells."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower())
    if words and words[-1] not in _NO_ANNOTATION_ENDINGS and any(map(_ANNOTATION_WORDS.fullmatch, words)):
        return True
    cells = [row.get(column) or "" for split in splits for row in split.record.preview]
    return any(map(_OFFSET_FIELDS.search, cells))
