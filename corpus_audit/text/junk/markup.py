"""Markup that was left in a text: HTML, wiki and forum tags, and a model's special tokens."""

import re

_ELEMENTS = "a|b|i|u|p|em|strong|div|span|font|h[1-6]|ul|ol|li|table|tr|td|img|blockquote|center|ref|html|body"
TAG = re.compile(
    rf"</(?:{_ELEMENTS})>|<(?:{_ELEMENTS})\s+[a-z-]+=[^<>]*>|<(?:p|div|span|li|strong|html)>\s*[^\s?؟.,]"
    r"|\[/(?:url|quote|img|b|color|size)\]|\{\{\s*(?:cite|citation|infobox)\b|\[\[(?:file|category|ملف|تصنيف):",
    re.IGNORECASE,
)
SPECIAL_TOKEN = re.compile(
    r"<\|[a-z_]+\|>|</s>|<(?:pad|eos|bos|(?:start|end)_of_turn|extra_id_\d+)>|\[/?INST\]|<</?SYS>>"
)
HARMLESS = re.compile(r"<br\s*/?>|&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip|#\d{2,6}|#x[0-9a-f]{2,5});")
"""Line breaks and entities, which sound collections of tweets and reviews are full of."""
_ABOUT_CODE = re.compile(
    r"```|`<|<(?:!doctype|\?php|\?xml|script|style|form|input|button|head)\b"
    r"|[;{]\s*\n\s*\}|\bdef \w+\(|\breturn\b.*[;(]"
    r"|\b(?:x?html5?|css|xml|jsx?|javascript|jquery|react|vue|angular|php|python|bootstrap|regex|markup|markdown"
    r"|tokenizer|web ?pages?|(?:code|program|script|function|tags?|elements?|table|hyperlink) (?:to|that|for|with))\b",
    re.IGNORECASE,
)


def is_about_code(text: str) -> bool:
    """Return whether a text holds code or asks for some, so that markup belongs in it and in its answer."""
    return _ABOUT_CODE.search(text) is not None
