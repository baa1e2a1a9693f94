"""Texts that repeat or leak in meaning, by the vectors of the contract's `embeddings` model."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from corpus_audit.checks.similarity import GROUP
from corpus_audit.checks.similarity.comparing import leak_scope, leaked_pair_figures, repeat_scope
from corpus_audit.contract.check_settings import Options
from corpus_audit.engine.conditions import has_key
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import similarity_index
from corpus_audit.engine.derived import model_signature
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


class ParaphraseOptions(Options):
    threshold: Annotated[float, Field(ge=0.5, le=1)] = 0.9
    """The cosine from which two texts mean the same."""


@check(
    group=GROUP,
    title="Paraphrases",
    scope="with_earlier",
    severity="warn",
    applies=has_key("embeddings"),
    uses=("embeddings", "checks.unique_text", "checks.leakage", "checks.similar_text"),
    options=ParaphraseOptions,
    problem="with the meaning of an earlier row",
    remedy="Look at the pairs, and remove those that say one thing twice.",
    advice="Raise `threshold` if the texts are meant to be close, as the examples of one intent are.",
)
def paraphrases(context: CheckContext, split: Split) -> Query:
    """No text has a cosine of 0.9 (or `threshold`) with an earlier one, in its own split or in an earlier split. The
    renderings of one group are not compared, and copies that the other checks find are not counted again.
    """
    from corpus_audit.tasks.classifiers.meanings import closest_earlier, closest_within

    threshold, index = context.options(ParaphraseOptions).threshold, similarity_index(context)
    leaked = closest_earlier(context, split, leak_scope(context), threshold)
    repeated = closest_within(context, split, repeat_scope(context), threshold, across_groups=split.has("group"))
    return query(
        f"""
        select distinct on (seq) seq, partner,
               printf('a text with the same meaning is in an earlier %s (cosine %.2f)',
                      place, floor(100 * cosine + 1e-3) / 100) as reason
        from (
            select *, 'split' as place from {leaked}
            where seq not in (select seq from {index.near(leak_scope(context))} where partner_position < position)
            union all
            select *, 'row' as place from {repeated}
            where seq not in (select seq from {index.near(repeat_scope(context))} where partner_position = position)
        )
        order by seq, place = 'row', cosine desc, partner
        """
    )


@measure(
    group=GROUP,
    scope="with_earlier",
    applies=has_key("embeddings"),
    uses=("embeddings",),
    parent_check="paraphrases",
    costly=True,
)
def semantic_copies(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Return the figures of the rows that repeat, and that leak, in meaning."""
    from corpus_audit.tasks.classifiers.meanings import closest_earlier, closest_within

    threshold = context.options(ParaphraseOptions).threshold
    repeated = closest_within(
        context, split, context.compared_within(None, "system", "rater"), threshold, across_groups=False
    )
    [(count,)] = context.fetch(f"select count(*) from {repeated}")
    figures = [Figure(name="duplicates.semantic", split=split.name, value=count)]
    if split.position:
        figures += leaked_pair_figures(context, split, "semantic", closest_earlier(context, split, [], threshold))
    assert context.pin.embeddings
    signature = f"{model_signature(context.pin.embeddings)}|cosine:{threshold:g}"
    return (figure.model_copy(update={"signature": signature}) for figure in figures)
