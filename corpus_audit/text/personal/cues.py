"""The words around a number that say what kind of number it is."""

import re

_REACH = 48
_PLAIN_LETTERS = str.maketrans("أإآىةéè", "ااايهee", "ـًٌٍَُِّْ")


def _cue(latin: str, arabic: str, words_between: int) -> re.Pattern[str]:
    """Return a pattern for a text that ends with one of these words, and at most so many words after it."""
    word = rf"(?:\b(?:{latin})\b|\b[وف]?(?:[بلع]?ال|لل|[بل])?(?:{arabic})\b)"
    return re.compile(rf"{word}(?:[\W\d_]+[^\W\d_]+){{0,{words_between}}}[\W\d_]*$")


PHONE = _cue(
    r"(?:tele|cell)?phone|tel|mobile|mob|cell|whats ?app|viber|fax|call|sms|gsm|portable|appelez|contact"
    r"|(?:my|his|her|mon) (?:number|numero)|(?:text|reach) me",
    r"(?:هاتف|جوال|موبايل|موبيل|تلفون|تليفون|تيليفون|نقال|محمول|خلوي|فاكس)(?:ي|ك|ه|ها|نا)?|واتس(?:اب)?|وتساب|فايبر"
    r"|اتصل(?:وا|و|ي)?|اتصال|تواصل(?:وا|و)?|استفسار|حجز|للطلب|كلم(?:ني|وني)|رقم(?:ي|ه|ها|نا)|نمر(?:ه|تي)",
    words_between=3,
)
NATIONAL_ID = _cue(
    r"(?:national|civil|emirates|resident|citizen|personal|saudi|my) (?:id|identity|identification)"
    r"|(?:national|civil|identity) number|(?:id|identity) card|id (?:number|no)|iqama|passport|passeport"
    r"|ssn|social security|cin|cnie|cpr|qid|nin|carte (?:nationale|d.identite)",
    r"هوي(?:ه|تي|ته|تها|تك)|رقم (?:ال)?اقام(?:ه|تي|ته)|اقامتي|جواز(?:ي|ه)?|رقم بطاقتي الشخصيه"
    r"|(?:رقمي?|سجلي?|بطاق(?:ه|تي)) (?:ال)?(?:قومي|وطني|مدني|شخصي|تعريف)ه?",
    words_between=3,
)
NOT_PERSONAL = _cue(
    r"isbn(?:-1[03])?|issn|doi|ean|upc|sku|imei|order (?:number|no|id)|my order"
    r"|invoice|tracking|serial|ticket|version|ref|reference|barcode",
    r"ردمك|رقم (?:ال)?طلب(?:ي|يه)?|فاتوره|شحنه|تتبع|تسلسلي|مرجع|مرجعي|باركود",
    words_between=1,
)
_UNIT = re.compile(
    r"\s?(?:[%٪$€£]|(?:dollars?|euros?|pounds?|usd|eur|sar|aed|egp|km|bytes|people|views"
    r"|ريال|دولار|جنيه|دينار|درهم|ليره|يورو|شيكل|نسمه|مشاهده)ا?\b)"
)


def follows(cue: re.Pattern[str], text: str, start: int) -> bool:
    """Return whether one of the cue's words stands shortly before `start`."""
    return cue.search(_plain(text[max(0, start - _REACH) : start])) is not None


def has_unit(text: str, end: int) -> bool:
    """Return whether a currency or another unit stands at `end`, which makes the number before it an amount."""
    return _UNIT.match(_plain(text[end : end + _REACH])) is not None


def _plain(text: str) -> str:
    return text.lower().translate(_PLAIN_LETTERS)
