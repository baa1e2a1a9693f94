"""Conversations with a blank turn, a speaker who follows themselves, or no answer."""

from collections.abc import Iterator

from corpus_audit.checks.contents.invisible import is_invisible
from corpus_audit.checks.tasks import GROUP
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.readers.typed.turns import ASIDE, ASKING
from corpus_audit.store.results import ReportTable

_INSTRUCTING = ("system", "developer")
_ANSWER_ROLES = (*GOLD_ROLES, "output")
_NAMES = {"turns": "the conversation", "chosen_turns": "the chosen one", "rejected_turns": "the rejected one"}
_MAX_SPEAKERS, _SAMPLE_ROWS = 15, 1000
# An answer may hold its prompt as a transcript, in which each turn starts a paragraph with "Human:" or "Assistant:".
_TRANSCRIPT_TURNS = r"""
    case when regexp_matches({0}, '^\s*Human:') then list_transform(
        string_split(
            regexp_replace({0}, '(?:^\s*|\n\n)(Human|Assistant):', chr(30) || '\1' || chr(31), 'g'), chr(30)
        )[2:],
        lambda turn: {{
            'speaker': split_part(turn, chr(31), 1), 'content': split_part(turn, chr(31), 2), 'has_call': false
        }}
    ) end
"""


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
    columns = _conversations(context, split)
    if not columns:
        raise SkipError("no column holds conversations")
    roles = context.contract.roles()
    answers = [*roles.get("reference", []), *roles.get("output", [])]
    chats = [column for column in (*roles["text"], *answers) if split.record.shapes.get(column) == "chat"]
    is_the_answer = bool(chats) and chats[0] in answers
    is_answered_elsewhere = not is_the_answer and any(role in roles for role in _ANSWER_ROLES)
    faults = " union all ".join(
        _faults(split, column, turns, needs_answer=column != "turns" or not is_answered_elsewhere)
        for column, turns in columns.items()
    )
    may_be_prompts = not (is_the_answer or is_answered_elsewhere)
    return query(
        f"""
        with judged as ({faults})
        select seq, first(reason order by is_only_unanswered, name = 'the conversation' desc, name)
                   as reason,
               $may_be_prompts and bool_and(is_only_unanswered) and (select bool_and(is_unanswered) from judged)
                   as warn_only
        from judged where reason is not null group by seq
        """,
        aside=list(ASIDE),
        asking=list(ASKING),
        instructing=list(_INSTRUCTING),
        may_be_prompts=may_be_prompts,
    )


@measure(group=GROUP, parent_check="chat_turns")
def speakers(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield a table of who speaks, how often and for how long."""
    turns = next(iter(_conversations(context, split).values()), None)
    if not turns:
        return
    found = context.fetch(
        f"""
        select speaker, count(*), round(avg(length(content)))::bigint, count(*) filter (has_call)
        from (select unnest({turns}, recursive := true) from {split.view})
        group by all order by 2 desc, 1 limit {_MAX_SPEAKERS}
        """
    )
    headings, rows = ["Speaker", "Turns", "Mean characters", "Tool calls"], list(map(list, found))
    yield ReportTable(name="chat", title="Who speaks", split=split.name, columns=headings, rows=rows)


def _conversations(context: CheckContext, split: Split) -> dict[str, str]:
    """Return SQL for the turns of each of `_NAMES` that the split has."""
    found = {column: column for column in _NAMES if column in (split.record.typed or [])}
    if split.has("chosen"):
        for answer in ("chosen", "rejected"):
            found.setdefault(f"{answer}_turns", _TRANSCRIPT_TURNS.format(answer))
    first_rows = f"(from {split.view} limit {_SAMPLE_ROWS})"
    return {
        name: sql for name, sql in found.items() if context.fetch(f"from {first_rows} where {sql} is not null limit 1")
    }


def _faults(split: Split, column: str, turns: str, needs_answer: bool) -> str:
    """Return a query for each conversation of a column, with its first fault as the `reason`, or null."""
    name = _NAMES[column]
    of_name = "" if column == "turns" else f" of {name}"
    return f"""
        select seq, '{name}' as name, is_unanswered,
               case when size = 0 then '{name} has no turns'
                    when nameless_at is not null then 'turn ' || nameless_at || '{of_name} has no speaker'
                    when blank_at is not null then 'turn ' || blank_at || '{of_name} is blank'
                    when again_at is not null
                        then 'turn ' || again_at || '{of_name} has the speaker of the turn before it'
               end as broken,
               broken is null as is_only_unanswered,
               coalesce(broken, if(is_unanswered and not blind and {needs_answer}, '{name} ends with no answer', null))
                   as reason
        from (
            select seq, blind, len(said) as size,
                   list_filter(said, lambda turn: turn.speaker is null)[1].n as nameless_at,
                   list_filter(said, lambda turn: turn.is_blank and not turn.is_tool)[1].n as blank_at,
                   list_filter(said, lambda turn, n: n > 1 and turn.speaker = said[n - 1].speaker
                                                     and not (turn.is_tool or said[n - 1].is_tool))[1].n as again_at,
                   not said[-1].is_tool and (
                       list_contains($asking, said[-1].speaker) or (len(said) = 1 and {column == "turns"})
                   ) as is_unanswered
            from (
                select seq, blind, list_filter(
                    list_transform(said, lambda turn, n: {{
                        'n': n, 'speaker': lower(trim(filled(turn.speaker))),
                        'is_blank': {is_invisible("turn.content")},
                        'is_tool': turn.has_call or coalesce(list_contains($aside, lower(trim(turn.speaker))), false)
                    }}),
                    lambda turn: not coalesce(list_contains($instructing, turn.speaker), false)
                ) as said
                from (select seq, blind, {turns} as said from {split.view}) where said is not null
            )
        )
    """
