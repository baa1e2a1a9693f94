"""Conversations with a blank turn, a speaker who follows themselves, or no answer."""

from collections.abc import Iterator

from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.readers.typed.turns import ASIDE, ASKING
from corpus_audit.store.records import ReportTable

_INSTRUCTING = ("system", "developer")
_ANSWER_ROLES = ("reference", "output", "chosen", "label", "score", "votes", "spans")
_MAX_SPEAKERS = 15


@check(
    group=GROUP,
    title="Broken conversations",
    problem="with a blank turn, one speaker twice running, or no answer",
    remedy="Fill each turn, let the speakers take turns, and end each conversation with an answer.",
)
def chat_turns(context: CheckContext, split: Split) -> Query:
    """In a column of conversations, every turn has a speaker and content, no speaker has two turns running, and the
    last question has an answer, unless another column holds it. System turns, tool calls and their results are sound.
    If no conversation has an answer and none is asked for as a reference, they may be prompts, and it only warns.
    """
    if not _chat_columns(split):
        raise SkipError("no column holds conversations")
    roles = context.contract.roles()
    is_the_answer = _chat_columns(split)[0] in (*roles.get("reference", []), *roles.get("output", []))
    return query(
        f"""
        with numbered as (
            select seq, blind, list_filter(
                list_transform(turns, lambda turn, n: {{
                    'n': n, 'speaker': lower(trim(filled(turn.speaker))), 'is_blank': blank(turn.content),
                    'is_tool': turn.has_call or coalesce(list_contains($aside, lower(trim(turn.speaker))), false)
                }}),
                lambda turn: not coalesce(list_contains($instructing, turn.speaker), false)
            ) as said
            from {split.view} where turns is not null
        ),
        judged as (
            select seq, blind, len(said) as size,
                   list_filter(said, lambda turn: turn.speaker is null)[1].n as nameless_at,
                   list_filter(said, lambda turn: turn.is_blank and not turn.is_tool)[1].n as blank_at,
                   list_filter(said, lambda turn, n: n > 1 and turn.speaker = said[n - 1].speaker
                                                     and not (turn.is_tool or said[n - 1].is_tool))[1].n as again_at,
                   not said[-1].is_tool and (len(said) = 1 or list_contains($asking, said[-1].speaker)) as is_unanswered
            from numbered
        )
        select seq, case
            when size = 0 then 'the conversation has no turns'
            when nameless_at is not null then 'turn ' || nameless_at || ' has no speaker'
            when blank_at is not null then 'turn ' || blank_at || ' is blank'
            when again_at is not null then 'turn ' || again_at || ' has the speaker of the turn before it'
            when is_unanswered and not blind and $needs_answer then 'the conversation ends with no answer'
        end as reason,
        $may_be_prompts and reason = 'the conversation ends with no answer'
            and (select bool_and(is_unanswered) from judged) as warn_only
        from judged where reason is not null
        """,
        aside=list(ASIDE),
        asking=list(ASKING),
        instructing=list(_INSTRUCTING),
        needs_answer=is_the_answer or not any(role in roles for role in _ANSWER_ROLES),
        may_be_prompts=not is_the_answer,
    )


@measure(group=GROUP, parent_check="chat_turns")
def speakers(context: CheckContext, split: Split) -> Iterator[Measured]:
    if not _chat_columns(split):
        return
    found = context.fetch(
        f"""
        select speaker, count(*), round(avg(length(content)))::bigint, count(*) filter (has_call)
        from (select unnest(turns, recursive := true) from {split.view})
        group by all order by 2 desc, 1 limit {_MAX_SPEAKERS}
        """
    )
    columns = ["Speaker", "Turns", "Mean characters", "Tool calls"]
    yield ReportTable(name="chat", title="Who speaks", split=split.name, columns=columns, rows=list(map(list, found)))


def _chat_columns(split: Split) -> list[str]:
    return [name for name, shape in split.record.shapes.items() if shape == "chat" and name in split.record.stored_as]
