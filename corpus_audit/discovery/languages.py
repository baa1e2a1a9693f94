"""Tell whether a word in the name of a file or column stands for a language or an Arabic dialect."""

import re

ENGLISH = {"en", "eng", "english", "الإنجليزية", "بالإنجليزية"}
STANDARD_ARABIC = {"ar", "ara", "arb", "arabic", "msa", "fusha", "العربية", "بالعربية", "الفصحى", "بالفصحى"}
_DIALECTS = set(
    re.findall(
        r"\w+",
        """
        egy egypt egyptian arz lev levant levantine apc ajp glf gulf afb mgr maghreb maghrebi magreb darija ary mor
        morocco moroccan tun tunisia tunisian aeb alg algeria algerian arq lib libya libyan ayl irq iraq iraqi acm
        ksa saudi ars najdi hijazi acw uae emirati kuwait kuwaiti qatar qatari bahrain bahraini oman omani acx yem
        yemen yemeni acq pal palestine palestinian jor jordan jordanian leb lebanon lebanese syr syria syrian sud
        sudan sudanese apd mau mauritania mauritanian hassaniya mey nile cairo beirut doha rabat tunis dialectal
        """,
    )
)
_COUNTRIES = set(re.findall(r"\w+", "eg jo lb ly ma mr om ps sa sd sy tn ye dz iq kw qa bh ae"))
_LANGUAGES = set(
    re.findall(
        r"\w+",
        """
        af am az be bg bn bs ca cs cy da de el eo es et eu fa fi fr ga gl gu ha he hi hr ht hu hy id ig is it ja jv ka
        kk km kn ko ku ky lo lt lv mg mk ml mn mr ms mt my nb ne nl nn no or pa pl ps pt qu ro ru rw si sk sl so sq sr
        su sv sw ta te th ti tl tr uk ur uz vi wo xh yo zh zu
        afr amh ben bul cat ces cmn dan deu ell esp est fas fin fra fre ger hau heb hin hun ibo ind ita jpn kin kor mar
        nld nor pan pes pol por ron rus som spa swa swe swh tam tel tha tir tur ukr urd vie yor zho zul
        amharic bengali chinese czech danish dutch farsi finnish french german greek hausa hebrew hindi indonesian
        italian japanese korean persian polish portuguese romanian russian spanish swahili swedish thai turkish urdu
        vietnamese
        """,
    )
)


def is_language(word: str) -> bool:
    """Whether a word in lower case names a language or a dialect."""
    return any(word in names for names in (ENGLISH, STANDARD_ARABIC, _DIALECTS, _COUNTRIES, _LANGUAGES))


def is_dialect(word: str) -> bool:
    """Whether a word in lower case names an Arabic dialect or an Arab country."""
    return word in _DIALECTS or word in _COUNTRIES


def is_arabic(word: str) -> bool:
    """Whether a word in lower case names Arabic or one of its dialects."""
    return word in STANDARD_ARABIC or word in _DIALECTS


def are_dialects(values: set[str]) -> bool:
    """Whether most of these values name a variety of Arabic, and one at least a dialect."""
    words = [set(re.findall(r"[a-z]+", value.lower())) for value in values]
    dialects = sum(any(map(is_dialect, each)) for each in words)
    varieties = sum(any(is_dialect(word) or word in STANDARD_ARABIC for word in each) for each in words)
    return dialects > 0 and varieties >= 0.7 * len(values)


def are_languages(values: set[str]) -> bool:
    """Whether most of these values start or end with the name of a language, or all are codes and several known."""
    words = [re.findall(r"[a-z]+", value.lower()) for value in values]
    named = sum(0 < len(each) <= 3 and (is_language(each[0]) or is_language(each[-1])) for each in words)
    are_codes = named >= 3 and all(len(value) in (2, 3) for value in values)
    return are_codes or named >= 0.6 * len(values) > 0
