"""Pairs of a chosen and a rejected answer that state no preference, or contradict each other."""

from collections.abc import Iterator

from corpus_audit.checks.contents.invisible import is_invisible
from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import ReportTable


@check(
    group=GROUP,
    title="Broken preference pairs",
    problem="whose chosen and rejected answers are the same, blank, or the other way round elsewhere",
    remedy="Give each prompt two different answers, and have the pairs that contradict each other judged again.",
    advice="If a column, such as a criterion, explains why a pair is judged both ways, name it in `unique_text.per`.",
    scope="with_earlier",
    applies=has_roles("chosen"),
    uses=("checks.unique_text",),
)
def preference_pairs(context: CheckContext, split: Split) -> Query:
    """Each row's chosen and rejected answers are filled and differ, and no earlier row of the same rater has the same
    prompt with the two answers the other way round. An answer may be a whole conversation, or a tool call.
    """
    if not (split.has("chosen") and split.has("rejected")):
        raise SkipError("the split has no chosen and rejected answers")
    columns = context.contract.columns
    # A transcript that serves as the text changes when the two answers change places.
    prompt = [
        f"normalized(text_{index})"
        for index, column in enumerate(columns.text)
        if column not in (columns.chosen, columns.rejected) or column in split.record.shapes
    ]
    same = ", ".join(["0", *prompt, *context.compared_within("unique_text", "rater")])
    return query(
        f"""
        with pairs as materialized (
            select seq, position, hash(prompt, chosen, chosen_lead) as first,
                   hash(prompt, rejected, rejected_lead) as second,
                   case when calls_a_tool then null
                        when {_is_blank("chosen")} then 'the chosen answer is blank'
                        when {_is_blank("rejected")} then 'the rejected answer is blank'
                        when first = second then 'the chosen and the rejected answer are the same' end as fault
            from (
                select seq, position, hash({same}) as prompt,
                       normalized(chosen) as chosen, normalized(rejected) as rejected,
                       {_earlier_turns("chosen")} as chosen_lead, {_earlier_turns("rejected")} as rejected_lead,
                       chosen_turns[-1].has_call or rejected_turns[-1].has_call as calls_a_tool
                from rows where position <= {split.position} and not blind
            )
        ),
        swapped as (select second as first, first as second, min(seq) as partner from pairs group by all)
        select seq, case when fault is null then partner end as partner,
               coalesce(fault, 'an earlier row prefers the other of these two answers') as reason
        from pairs left join swapped using (first, second)
        where position = {split.position} and (fault is not null or (partner < seq and first <> second))
        """,
    )


@measure(group=GROUP, parent_check="preference_pairs", applies=has_roles("chosen"))
def answer_lengths(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield a table of the lengths of the chosen and the rejected answers."""
    [(chosen, rejected, chosen_longer, rejected_longer)] = context.fetch(
        f"""
        select median(chosen), median(rejected),
               count(*) filter (chosen > rejected), count(*) filter (chosen < rejected)
        from (select length(chosen) as chosen, length(rejected) as rejected from {split.view})
        """
    )
    if chosen is not None:
        yield ReportTable(
            name="preference",
            title="Lengths of the two answers",
            split=split.name,
            columns=["Answer", "Median characters", "Rows where it is the longer"],
            rows=[["chosen", chosen, chosen_longer], ["rejected", rejected, rejected_longer]],
        )


def _is_blank(answer: str) -> str:
    """Return SQL that is true of no answer, and of a transcript that stops at the assistant's name."""
    stops = " or ".join(f"ends_with({answer}, '{name}:')" for name in ("Assistant", "ASSISTANT"))
    return f"({is_invisible(answer)} or {stops})"


def _earlier_turns(answer: str) -> str:
    """Return SQL for what is said before the last turn, where an answer is a whole conversation."""
    return f"list_transform({answer}_turns[:-2], lambda turn: normalized(turn.content))"
