"""Dialect tags whose texts are in Standard Arabic, or in another region's dialect."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.dialect import GROUP
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import Measured, MeasureSpec, SpecFactory, check, lazy_import, measure


@check(
    group=GROUP,
    title="Not the dialect that was ordered",
    applies=has_roles("dialect"),
    scope="all",
    counts="dialect tag",
    uses=("dialects",),
    optional=("dialect opinions",),
    problem="with texts in another variety of Arabic",
    remedy="Have native speakers of the tag's dialect write its rows anew. The row that is named is only an example.",
    advice="Have a native speaker read a sample of the tag. If the column is no promise of a dialect, drop its role.",
)
def dialect_strength(context: CheckContext) -> Query:
    """The texts under each tag that names a variety of Arabic, from 20 rows up, have the words and affixes of that
    variety. They do not read as Standard Arabic or as another region's dialect, and are no near copies of their
    Standard Arabic renderings. A weak or mixed tag warns, as does one that a dialect classifier doubts.
    """
    from corpus_audit.tasks.dialects.tag_findings import tag_findings

    return context.findings_from_rows(tag_findings(context))


@measure(group=GROUP, applies=has_roles("dialect"), scope="all", parent_check="dialect_strength", costly=True)
def dialect_marked(context: CheckContext) -> Iterator[Measured]:
    """The share of each tag's Arabic texts with a mark of a dialect, its commonest marks and most standard rows."""
    from corpus_audit.tasks.dialects.figures import marked_figures

    return marked_figures(context)


@SpecFactory
def dialect_opinions(contract: Contract) -> Iterator[MeasureSpec]:
    """A measure for each pretrained classifier of dialects."""
    for name, classifier in contract.classifiers.items():
        if classifier.predicts == "dialect":
            yield MeasureSpec(
                name=f"dialects by {name}",
                group=GROUP,
                function=partial(lazy_import("corpus_audit.tasks.dialects.figures", "opinion_figures"), name),
                scope="all",
                uses=(f"classifiers.{name}",),
                provides="dialect opinions",
                parent_check="dialect_strength",
                costly=True,
            )
