"""When two texts are the same, as SQL macros: `blank`, `normalized` and `fingerprint`.

Unicode normalization is slow, so a regular expression first picks out the few texts that it could change.
"""

from corpus_audit.store.database import Connection

# What Python's str.split takes for whitespace, but the space. DuckDB's \s is ASCII only.
_ODD_SPACE = r"\t-\r\x1c-\x1f\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}"
SPACE = f" {_ODD_SPACE}"
NOTHING_VISIBLE = (
    rf"^[{SPACE}\p{{Cf}}\x{{34f}}\x{{115f}}\x{{1160}}\x{{2800}}\x{{3164}}\x{{fe00}}-\x{{fe0f}}\x{{ffa0}}]*$"
)
"""An RE2 pattern for a text of only spaces, format marks, fillers, blank Braille and variation selectors."""
# Common characters that NFC leaves alone beside one another.
_PLAIN = (
    r" -~\x{a1}\x{ab}\x{bb}\x{bf}-\x{12f}\x{141}-\x{148}\x{14a}-\x{17e}\x{400}-\x{482}"
    r"\x{60c}\x{61b}\x{61f}\x{621}-\x{64a}\x{660}-\x{66f}\x{671}-\x{674}\x{679}-\x{6d5}\x{6f0}-\x{6ff}"
    r"\x{200b}-\x{2010}\x{2012}-\x{2016}\x{2018}-\x{2023}\x{2600}-\x{27bf}\x{3001}\x{3002}\x{3041}-\x{3096}"
    r"\x{30a1}-\x{30fe}\x{4e00}-\x{9fff}\x{ac00}-\x{d7a3}\x{fe0f}\x{1f300}-\x{1faff}"
)
_VOWEL_MARK = r"\x{64b}-\x{652}\x{670}"
# One vowel mark stays where it is; two may be put in another order.
_NOT_PLAIN = rf"[^{_PLAIN}{_VOWEL_MARK}]|[{_VOWEL_MARK}]{{2}}"
# Each run of whitespace. A lone space is not matched, which saves time.
_RUNS = f"[{SPACE}]{{2,}}|[{_ODD_SPACE}]"
_MACROS = rf"""
    create or replace macro blank(text) as
        -- Most cells are settled by their first character, with no regular expression.
        case when unicode(text) between 33 and 132 then false
             when unicode(text) between 161 and 5759 then false
             else coalesce(regexp_full_match(text, '[{SPACE}]*'), true) end;
    create or replace macro filled(text) as case when not blank(text) then text end;
    -- DuckDB's nfc_normalize cuts a text off at its first NUL.
    create or replace macro nfc(text) as case when contains(text, chr(0))
        then array_to_string(list_transform(string_split(text, chr(0)), lambda piece: nfc_normalize(piece)), chr(0))
        else nfc_normalize(text) end;
    create or replace macro normalized(text) as
        case when regexp_matches(text, '{_NOT_PLAIN}|  |^ | $')
             then trim(regexp_replace(nfc(text), '{_RUNS}', ' ', 'g'), ' ') else text end;
    -- A macro repeats its argument's work at each use; a lambda over a list of one does it once.
    create or replace macro word_count(text) as list_transform(
        [normalized(coalesce(text, ''))],
        lambda key: strlen(key) - strlen(replace(key, ' ', '')) + (key <> '')::bigint
    )[1];
    -- A finite number, in Western or Arabic digits, with a decimal point or comma.
    create or replace macro number_in(cell) as list_filter(
        [coalesce(try_cast(cell as double), try_cast(translate(cell, '٠١٢٣٤٥٦٧٨٩٫,−', '0123456789..-') as double))],
        lambda number: isfinite(number)
    )[1];
    -- 128 bits stand in for a text of any length. The second hash sets apart the known collisions of MD5.
    create or replace macro fingerprint(key) as
        list_transform([key], lambda k: xor(md5_number(k), hash(k)::uhugeint))[1];
"""


def add_text_keys(database: Connection) -> None:
    """Add the SQL macros of this module to a database."""
    database.execute(_MACROS)
