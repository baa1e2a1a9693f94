"""Texts that have leaked as a part of a longer text of an earlier split."""

from corpus_audit.checks.similarity import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split

_LEAST_LENGTH_RATIO = 1.25
"""Texts that are closer in length are copies or near copies, which other checks find."""


@check(
    group=GROUP,
    title="Texts inside earlier ones",
    scope="later",
    severity="warn",
    problem="with a text that stands inside a longer text of an earlier split",
    remedy="Replace these rows with new texts, or remove the longer ones.",
    advice="`corpus-audit fix --drop-leaked` drops them.",
)
def contained_text(context: CheckContext, split: Split) -> Query:
    """No text stands inside a longer text of an earlier split, which then has 70% of its word 8-grams. A template
    that rows share, such as a prompt, does not count.
    """
    from corpus_audit.engine.contained import contained_pairs_beyond_templates

    return query(
        f"""
        select pair.seq, min(pair.partner) as partner, 'the text stands inside a longer one' as reason
        from {contained_pairs_beyond_templates(context, split)} pair
        join {split.view} own on own.seq = pair.seq join rows other on other.seq = pair.partner
        where length(other.text) >= {_LEAST_LENGTH_RATIO} * length(own.text) and other.text_hash <> own.text_hash
        group by pair.seq
        """
    )
