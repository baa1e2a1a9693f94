"""Keep text from the data as text, wherever it is shown."""

import re
from collections.abc import Iterable, Sequence

# Control characters, and the direction overrides that can reorder what stands around a text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT_RUN = re.compile(f"{_RIGHT_TO_LEFT}+(?:[ _-]+{_RIGHT_TO_LEFT}+)*")
_RIGHT_TO_LEFT_LETTER = re.compile(rf"{_RIGHT_TO_LEFT}(?<=[^\W\d])")
_OTHER_LETTER = re.compile(rf"[^{_RIGHT_TO_LEFT[1:-1]}\W\d_]")
_MARKDOWN = re.compile(r"[!-/:-@\[-`{-~]")


def printable(text: str) -> str:
    """The text with its control characters as escapes. Tabs and line feeds stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: object, most: int = 200) -> str:
    line = "" if text is None else str(text)
    line = line if len(line) <= most else line[:most] + "…"
    return printable(line).replace("\n", "\\n").replace("\t", "\\t")


def isolated(name: str) -> str:
    """A name that keeps its place in a line. After a bare Arabic file name, `2.jsonl, line 1` reads `jsonl, line 1.2`.

    A left-to-right mark on each side of every right-to-left run holds the numbers and stops beside it in their order.
    """
    return _RIGHT_TO_LEFT_RUN.sub("\u200e\\g<0>\u200e", name)


def markdown(text: object, most: int = 200) -> str:
    """The text as Markdown: if need be a code span, where no renderer makes a link, a mention or an image of it."""
    line = one_line(text, most).replace("|", "¦")
    if not (_MARKDOWN.search(re.sub(r"[,'%;]|[.:](?= |$)|(?<=\d)[.:](?=\d)", "", line)) or line != line.strip()):
        return line
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(map(markdown, header)), ["---"] * len(header), *(list(map(markdown, row)) for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def direction(text: str) -> str:
    """`rtl` if over a third of the letters are. A browser goes by the first, and gets an Arabic retweet wrong."""
    if not _RIGHT_TO_LEFT_LETTER.search(text, 0, 2000):
        return "ltr"
    if not _OTHER_LETTER.search(text, 0, 2000):
        return "rtl"
    words = re.sub(r"https?://\S+|@\w+", "", text[:2000])
    letters = "".join(filter(str.isalpha, words))
    right_to_left = sum(map(len, _RIGHT_TO_LEFT_RUN.findall(letters)))
    return "rtl" if 3 * right_to_left > len(letters) else "ltr"
