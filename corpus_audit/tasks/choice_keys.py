"""Which choice a key names. It may be a letter, a column's name, an index from 0 or from 1, or the choice's text."""

import re
import string
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal

Style = Literal["from 0", "from 1", "text"]
OFFERED = """
    if(blank(choices[-1]), coalesce(list_max(list_transform(choices, lambda choice, n: if(blank(choice), 0, n))), 0),
       len(choices))
"""
"""SQL for how many choices a row offers. Blank ones at the end are none."""
_ABJAD_ORDER, _ALPHABET_ORDER = "ابجدهوزحطي", "ابتثجحخدذر"
_PLAIN_LETTERS = str.maketrans("أإآة", "اااه", "ـ\u200e\u200f")
_MARKED = re.compile(r"(?:option|choice|answer)?[\s_(\[]*(?P<mark>[^\W\d_]|\d{1,3})(?:\.0+)?[\s.):\]-]*")
_SAMPLE_ROWS, _MAX_KEYS, _LONGEST_KEY = 20_000, 300, 40


class KeyReading(NamedTuple):
    """How one data set's keys are read."""

    style: Style
    positions: Mapping[str, int]
    """The position from 1 that each letter, name or number stands for."""

    def hint(self) -> str:
        """Return words that say how the other keys are written, to end a finding's reason."""
        if self.style == "text":
            return ", and the other keys are the texts of choices"
        return f", counting {self.style}" if any(key.strip().isdecimal() for key in self.positions) else ""

    def letters(self, has_lists: bool, keys: str = "", choices: str = "") -> str:
        """Return SQL for the letter of a row's key, or null if it names no choice. Several are joined by commas.

        `keys` and `choices` are the prefixes of the tables with those columns.
        """
        if not has_lists:
            return letter_of(self.position(f"{keys}label", f"{choices}choices"))
        positions = f"list_transform({keys}labels, lambda key: {self.position('key', f'{choices}choices')})"
        return f"""list_transform([{positions}], lambda named: case when list_count(named) = len(named) then nullif(
            array_to_string(list_transform(list_sort(named), lambda n: {letter_of("n")}), ','), ''
        ) end)[1]"""

    def position(self, key: str, choices: str, or_text: bool = True) -> str:
        """Return SQL for the position that a key names. One that is no letter or number may be a choice's text."""
        by_text = f"""coalesce(
            list_position({choices}, coalesce({key}, '')),
            list_position(list_transform({choices}, lambda choice: normalized(choice)), normalized(coalesce({key}, '')))
        )"""
        by_text = f"case when not blank({key}) then {by_text} end"
        if self.style == "text":
            return by_text
        cases = " ".join(
            f"when {key} = {literal(name)} then if({position} between 1 and len({choices}), {position}, null)"
            for name, position in self.positions.items()
        )
        return f"case when false then 0 {cases} else {by_text if or_text else 'null'} end"


def letter_of(position: str) -> str:
    """Return SQL for the letter of a position from 1, or its number past Z."""
    return f"list_transform([{position}], lambda place: if(place <= 26, chr((64 + place)::integer), place::varchar))[1]"


def without_marks(choices: str) -> str:
    """Return SQL for a list of choices without their leading marks, if they begin as "A) ..." and "B) ..." do."""
    # A number is a mark only before a bracket, since "1: 3" and "2: 3" are ratios.
    first, second, other = (
        literal(rf"^\s*\(?(?:{letter}\s?(?:\)|[.:-](?:\s|$))|{digit}\))")
        for letter, digit in (("[Aaأا]", "[1١]"), ("[Bbب]", "[2٢]"), (r"\pLـ?", r"\pN"))
    )
    return f"""if(
        regexp_matches(({choices})[1], {first}) and regexp_matches(({choices})[2], {second}),
        list_transform({choices}, lambda marked: regexp_replace(marked, {other}, '')), {choices}
    )"""


def gold_reading(context: CheckContext, split: Split) -> KeyReading:
    """Return the reading of the keys in this split and those before it, which must all be written alike."""
    views = [context.splits[name].view for name in [*context.contract.earlier(split.name), split.name]]
    rows = " union all ".join(f"select labels, choices from {view} where not blind" for view in views)
    return context.memoize(f"key reading {split.name}", lambda: best_reading(context, rows))


def best_reading(context: CheckContext, rows: str, preferred: Style = "from 0") -> KeyReading:
    """Return the reading under which most keys name a choice. `rows` is a query for labels and choices."""
    keyed = f"select unnest(labels) as key, choices from ({rows})"
    counts = dict(
        context.fetch(
            f"""
            select key, count(*) from ({keyed}) where length(key) <= {_LONGEST_KEY}
            group by all order by 2 desc, 1 limit {_MAX_KEYS}
            """
        )
    )
    styles = dict.fromkeys([preferred, *get_args(Style)])
    readings = [KeyReading(style, _positions(counts, style, context.contract.columns.choices)) for style in styles]
    named = ", ".join(f"count({reading.position('key', 'choices', or_text=False)})" for reading in readings)
    [found] = context.fetch(f"select {named} from ({keyed} limit {_SAMPLE_ROWS})")
    return readings[found.index(max(found))]


def _positions(counts: Mapping[str, int], style: Style, columns: Sequence[str]) -> dict[str, int]:
    """Return the position from 1 that each key stands for, if it is a letter, a number or a column's name."""
    marks = {key: found["mark"] for key in counts if (found := _MARKED.fullmatch(_plain(key)))}

    def used(letters: str) -> int:
        return sum(counts[key] for key, mark in marks.items() if mark in letters)

    # The third and fourth letters tell the two orders of the Arabic alphabet apart.
    arabic = _ALPHABET_ORDER if used(_ALPHABET_ORDER[2:4]) > used(_ABJAD_ORDER[2:4]) else _ABJAD_ORDER
    names = [_plain(column) for column in columns] if len(columns) > 1 else []
    positions = {}
    for key in counts:
        mark = marks.get(key, "")
        if mark.isdecimal() and (_plain(key) not in names or _plain(key).isdecimal()):
            positions[key] = int(mark) + 1 if style == "from 0" else int(mark)
        elif _plain(key) in names:
            positions[key] = names.index(_plain(key)) + 1
        elif alphabet := next((each for each in (string.ascii_lowercase, arabic) if mark and mark in each), None):
            positions[key] = alphabet.index(mark) + 1
    return positions


def _plain(key: str) -> str:
    return unicodedata.normalize("NFKC", key).translate(_PLAIN_LETTERS).strip().lower()
