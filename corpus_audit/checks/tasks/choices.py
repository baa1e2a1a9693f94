"""Multiple-choice rows that cannot be answered, and where the keys lie."""

from collections.abc import Iterator

from corpus_audit.checks.contents.invisible import is_invisible
from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure
from corpus_audit.tasks.choice_keys import OFFERED, gold_reading, letter_of, without_marks

_FEWEST_SHORT_ROWS, _LEAST_SHORT_SHARE, _MAX_KEYS_PAST_THE_END = 5, 0.05, 0.02
_MAX_POSITIONS = 100


@check(
    group=GROUP,
    title="Broken multiple-choice rows",
    problem="with a blank or repeated choice, or a key that names no choice",
    remedy="Give each question two or more different choices, and write every key in the same way.",
    scope="with_earlier",
    applies=has_roles("choices"),
)
def choices(context: CheckContext, split: Split) -> Query:
    """Each row has two choices or more, none blank and no two the same, and its key names one of them: by a Latin or
    Arabic letter, an index from 0 or from 1, or its text. Where many rows leave their last choices blank, and their
    keys never name those, such rows just have fewer choices. Marks such as `A)` and `B)` are no part of the choices.
    """
    if not split.has("choices"):
        raise SkipError("the split has no choices")
    reading = gold_reading(context, split)
    key, offered = reading.letters(split.has_label_lists), "choices"
    if _has_short_rows(context, split):
        offered = f"choices[: greatest({OFFERED}, coalesce({reading.position('label', 'choices')}, 0))]"
    return query(
        f"""
        with plain as (
            select seq, label, not blind and len(labels) > 0 and {key} is null as has_bad_key,
                   list_transform(
                       {without_marks(offered)}, lambda choice: if({is_invisible("choice")}, null, normalized(choice))
                   ) as texts
            from {split.view}
        ),
        faulty as (
            select *, list_position(texts, null) as blank_at,
                   list_min(list_transform(texts, lambda text, n: if(list_position(texts, text) < n, n, null)))
                       as copy_at
            from plain where has_bad_key or coalesce(list_unique(texts) < greatest(len(texts), 2), true)
        )
        select seq,
               case when blank_at is null and copy_at is not null then texts[copy_at] when has_bad_key then label end
                   as value,
               case when texts is null then 'the choices are not a list'
                    when blank_at is not null then 'choice ' || {letter_of("blank_at")} || ' is blank'
                    when len(texts) < 2 then 'it has fewer than two choices'
                    when copy_at is not null then 'choice ' || {letter_of("copy_at")} || ' repeats choice '
                        || {letter_of("list_position(texts, texts[copy_at])")}
                    else $bad_key end as reason
        from faulty
        """,
        bad_key=f"the key names none of the choices{reading.hint()}",
    )


@measure(group=GROUP, parent_check="choices", scope="with_earlier", applies=has_roles("choices", "label"))
def key_positions(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the number of rows whose right choice is at each position."""
    key = gold_reading(context, split).letters(split.has_label_lists)
    counts = context.fetch(
        f"""
        select key, count(*) from (select {key} as key from {split.view} where not blind) where key is not null
        group by key order by length(key), key limit {_MAX_POSITIONS}
        """
    )
    yield from (Figure(name="label_rows", split=split.name, slice=letter, value=count) for letter, count in counts)


def _has_short_rows(context: CheckContext, split: Split) -> bool:
    """Return whether rows whose last choices are blank are part of the data's design, and not damage."""
    position = gold_reading(context, split).position("label", "choices")
    [(rows, short, past_the_end)] = context.fetch(
        f"""
        select count(*), count(*) filter (is_short), count(case when is_short and {position} > {OFFERED} then 1 end)
        from (select choices, label, blank(choices[-1]) as is_short from rows where position <= {split.position})
        """
    )
    return bool(
        short >= max(_FEWEST_SHORT_ROWS, _LEAST_SHORT_SHARE * rows) and past_the_end <= _MAX_KEYS_PAST_THE_END * short
    )
