"""A conversation's turns, whatever its fields and its speakers are called, as SQL macros over JSON."""

import json

from corpus_audit.store.database import literal

SPEAKER_KEYS = ("role", "from", "speaker", "author")
CONTENT_KEYS = ("content", "value", "text")
ASKING = ("user", "human", "prompter")
ANSWERING = ("assistant", "gpt", "model", "bot", "chatgpt")
ASIDE = ("system", "developer", "tool", "function", "function_call", "function_response", "observation", "ipython")
"""Speakers whose turns are neither a question nor an answer."""

_FIELDS = dict.fromkeys(SPEAKER_KEYS, "varchar") | dict.fromkeys((*CONTENT_KEYS, "tool_calls", "function_call"), "json")
TURN_MACROS = f"""
    -- A turn's content is a text, or a list of parts of which some have one.
    create macro turn_text(content) as case json_type(content)
        when 'ARRAY' then array_to_string(list_transform(
            json_extract(content, '$[*]'), lambda part: if(json_type(part) = 'OBJECT', part->>'text', part->>'$')
        ), chr(10))
        else content->>'$' end;
    create macro turns_in(cell) as case when json_type(cell) = 'ARRAY' then list_transform(
        from_json(cell, {literal(json.dumps([_FIELDS]))}),
        lambda turn: {{
            'speaker': coalesce({", ".join(f"turn['{key}']" for key in SPEAKER_KEYS)}),
            'content': turn_text(coalesce({", ".join(f"turn['{key}']" for key in CONTENT_KEYS)})),
            'has_call': coalesce(coalesce(turn.tool_calls, turn.function_call)::varchar not in ('[]', 'null'), false)
                or coalesce(contains(turn.content::varchar, '"type":"tool_'), false)
        }}
    ) end;
    create macro spoken(turns) as
        list_filter(turns, lambda turn: not list_contains({list(ASIDE)}, lower(turn.speaker)));
    -- Among speakers of unknown names, the one who speaks first is taken to ask.
    create macro asks(turn, turns) as list_contains({list(ASKING)}, lower(turn.speaker))
        or (not list_contains({list(ANSWERING)}, lower(turn.speaker)) and turn.speaker = spoken(turns)[1].speaker);
    create macro questions(turns) as array_to_string(
        list_transform(list_filter(spoken(turns), lambda turn: asks(turn, turns)), lambda turn: turn.content), chr(10)
    );
    create macro last_answer(turns) as
        list_filter(spoken(turns), lambda turn: not asks(turn, turns) and turn.content is not null)[-1].content;
"""
