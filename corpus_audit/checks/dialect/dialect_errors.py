"""Single rows with the wrong dialect tag."""

from corpus_audit.checks.dialect import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split


@check(
    group=GROUP,
    title="Rows in another dialect",
    applies=has_roles("dialect"),
    severity="warn",
    scope="with_earlier",
    problem="with a text that belongs to another dialect tag",
    remedy="Have a native speaker read these rows, from the top, and correct the tag or the text.",
    advice="The suggestion is a model's, and only a hint.",
)
def dialect_errors(context: CheckContext, split: Split) -> Query:
    """No Arabic text confidently belongs to another of the data set's dialect tags, by a character n-gram model of
    the tags that has seen neither the row nor a copy of its text. The likeliest errors come first.
    """
    from corpus_audit.tasks.dialects.wrong_tags import wrong_tags

    return context.findings_from_rows(wrong_tags(context, split))
