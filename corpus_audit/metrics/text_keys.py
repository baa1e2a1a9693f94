"""When two texts are the same, as SQL macros: `blank`, `normalized`, `folded` and `fingerprint`.

Unicode normalization is slow, so a regular expression first picks out the few texts that it could change.
"""

import unicodedata

import pyarrow as pa

from corpus_audit.store.database import Connection, add_function

# What Python's str.split takes for whitespace, but the space. DuckDB's \s is ASCII only.
_ODD_SPACE = r"\t-\r\x1c-\x1f\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}"
SPACE = f" {_ODD_SPACE}"
# Common characters that NFKC leaves alone beside one another, and that DuckDB puts in lower case as Python does.
_PLAIN = (
    r" -~\x{a1}\x{ab}\x{bb}\x{bf}-\x{12f}\x{141}-\x{148}\x{14a}-\x{17e}\x{400}-\x{482}"
    r"\x{60c}\x{61b}\x{61f}\x{621}-\x{64a}\x{660}-\x{66f}\x{671}-\x{674}\x{679}-\x{6d5}\x{6f0}-\x{6ff}"
    r"\x{200b}-\x{2010}\x{2012}-\x{2016}\x{2018}-\x{2023}\x{2600}-\x{27bf}\x{3001}\x{3002}\x{3041}-\x{3096}"
    r"\x{30a1}-\x{30fe}\x{4e00}-\x{9fff}\x{ac00}-\x{d7a3}\x{fe0f}\x{1f300}-\x{1faff}"
)
_VOWEL_MARK = r"\x{64b}-\x{652}\x{670}"
_PUNCTUATION = r"\p{P}"
# One vowel mark stays where it is; two may be put in another order.
_NOT_PLAIN = rf"[^{_PLAIN}{_VOWEL_MARK}]|[{_VOWEL_MARK}]{{2}}"


def _squeezed(text: str, also: str = "") -> str:
    """Each run of whitespace as one space, and none at the ends. A lone space is not matched, which saves time."""
    runs = f"[{SPACE}{also}]{{2,}}|[{_ODD_SPACE}{also}]"
    return f"trim(regexp_replace({text}, '{runs}', ' ', 'g'), ' ')"


_LETTERS_FOLDED = rf"""
    regexp_replace(replace(replace(regexp_replace(
        case when regexp_matches(text, '{_NOT_PLAIN}') then compatible_lower(text) else lower(text) end,
        '[\p{{Cf}}\x{{640}}{_VOWEL_MARK}]+', '', 'g'), 'ى', 'ي'), 'ة', 'ه'), '[أإآٱ]', 'ا', 'g')
"""
_MACROS = rf"""
    create macro blank(text) as
        -- Most cells are settled by their first character, with no regular expression.
        case when (text >= '!' and text < chr(133)) or (text >= chr(161) and text < chr(5760)) then false
             else coalesce(regexp_full_match(text, '[{SPACE}]*'), true) end;
    create macro filled(text) as case when not blank(text) then text end;
    -- DuckDB's nfc_normalize cuts a text off at its first NUL.
    create macro nfc(text) as case when contains(text, chr(0))
        then array_to_string(list_transform(string_split(text, chr(0)), lambda piece: nfc_normalize(piece)), chr(0))
        else nfc_normalize(text) end;
    create macro normalized(text) as
        case when regexp_matches(text, '{_NOT_PLAIN}|  |^ | $') then {_squeezed("nfc(text)")} else text end;
    -- A macro repeats its argument's work at each use; a lambda over a list of one does it once.
    create macro folded(text) as
        coalesce(list_filter([{_squeezed(_LETTERS_FOLDED, _PUNCTUATION)}], lambda key: key <> '')[1], normalized(text));
    create macro word_count(text) as list_transform(
        [normalized(coalesce(text, ''))], lambda key: strlen(key) - strlen(replace(key, ' ', '')) + (key <> '')::bigint
    )[1];
    -- 128 bits stand in for a text of any length. The second hash sets apart the known collisions of MD5.
    create macro fingerprint(key) as list_transform([key], lambda k: xor(md5_number(k), hash(k)::uhugeint))[1];
"""


def add_text_keys(database: Connection) -> None:
    add_function(database, "compatible_lower", _compatible_lower, ["varchar"], "varchar")
    database.execute(_MACROS)


def _compatible_lower(texts: pa.Array) -> pa.Array:
    """DuckDB has no NFKC, and its lower case differs from Unicode's for İ and a final Σ."""
    return pa.array([text and unicodedata.normalize("NFKC", text).lower() for text in texts.to_pylist()], pa.string())
