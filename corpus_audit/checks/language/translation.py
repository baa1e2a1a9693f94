"""References that are no sound translations of their texts."""

from corpus_audit.checks.language import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split


@check(
    group=GROUP,
    title="Faulty translations",
    applies=has_roles("reference"),
    severity="warn",
    fail_share=10,
    scope="with_earlier",
    uses=("languages", "glossary", "embeddings", "target_label"),
    problem="with a faulty translation",
    remedy="Translate these rows again, whole, and keep their numbers, URLs, tags, placeholders and agreed terms.",
    advice="A reference that is meant to differ, such as one with converted units, can be waived.",
)
def translation(context: CheckContext, split: Split) -> Query:
    """Where references are parallel to their texts, none is cut short, overlong or left untranslated, changes a number,
    URL, tag or placeholder, breaks the `glossary`, or serves an unrelated text too. With `embeddings`, none is far from
    its text in meaning.
    """
    from corpus_audit.tasks.languages.translations import translation_faults

    return translation_faults(context, split)
