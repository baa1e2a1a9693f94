"""How a file is to be read: its format where the name does not tell, its header, and rows that are tokens."""

import re
from collections import Counter
from itertools import pairwise

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.samples import Sample
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.readers.conll_layout import conll_format
from corpus_audit.readers.streams import chunks
from corpus_audit.sources.listing import format_of, suffix_of

_HEAD_BYTES = 1 << 16
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TOKEN_NAMES = ("token", "word", "tokens", "words", "form")
_TAG_NAMES = ("ner_tag", "ner", "tag", "tags", "label", "labels", "bio", "upos", "pos")
_SENTENCE_ID = r"(sent|sentence|tweet)_?(id|idx|no|num|number|index)?"


def with_format(name: str, sampler: Sampler) -> Part | None:
    """The part for one file, with the format that its first lines show. None if it is no text."""
    part, known = Part(files=[name]), format_of(name)
    is_plain = known is None or suffix_of(name) == ".txt"
    if not is_plain and known != "tsv":
        return part
    request = sampler.request(name)
    start = next(chunks(request))[:_HEAD_BYTES]
    if known is None and (b"\0" in start or start.startswith((b"#!", b"<"))):
        return None
    if found := conll_format(request):
        return Part(files=[name], format=found)
    if not is_plain:
        return part
    lines = [line.decode(errors="replace") for line in start.splitlines()[:200] if line.strip()]
    if _JSON_START.match("".join(lines[:2])):
        return Part(files=[name], format="json")
    match _delimiter(lines):
        case None:
            return Part(files=[name], format="txt")
        case "\t":
            return part if known else Part(files=[name], format="tsv")
        case delimiter:
            return Part(files=[name], format="csv", delimiter=delimiter)


def _delimiter(lines: list[str]) -> str | None:
    """What separates the cells of these lines; None if they are plain text, whose commas are text too."""
    if sum("\t" in line.strip(" ") for line in lines) * 2 > len(lines):
        return "\t"
    for delimiter in ",;|":
        rows = [line.split(delimiter) for line in lines]
        if sum(len(row) > 1 for row in rows) < 0.95 * len(rows) or not rows:
            continue
        if sum(vocabulary.plain(cell) in vocabulary.ALL for cell in rows[0]) > 1:
            return delimiter
        [(_, of_the_usual_width)] = Counter(map(len, rows)).most_common(1)
        for end in (0, -1) if of_the_usual_width >= 0.9 * len(rows) else ():
            cells = Counter(row[end].strip() for row in rows)
            is_short = all(len(cell) <= 20 and " " not in cell for cell, _ in cells.most_common(5))
            if is_short and len(rows) >= 10 and len(cells) * 5 <= len(rows):
                return delimiter
    return None


def with_header(part: Part, sample: Sample) -> Part:
    """The part with names for its columns, if the first row of its sample is data."""
    has_header_row = (part.format or format_of(part.files[0])) in ("csv", "tsv", "xlsx") and not part.header
    if not has_header_row or not _lacks_a_header(list(sample.columns.values())):
        return part
    return part.model_copy(update={"header": [f"{vocabulary.UNNAMED}{n}" for n in range(1, len(sample.columns) + 1)]})


def _lacks_a_header(columns: list[Column]) -> bool:
    """Whether the first row has no known name, and has a cell that is like those below it."""
    if any(column.plain_name in vocabulary.ALL and column.name not in column.values for column in columns):
        return False
    # A data frame with no column names numbers them.
    if len(columns) > 1 and all(column.name == str(index) for index, column in enumerate(columns)):
        return False
    # A header that comes again further down, where files were put together, is still one.
    if len(columns) > 1 and all(0 < column.filled.count(column.name) < 3 for column in columns):
        return False
    like_data = sum(map(_starts_with_data, columns))
    return like_data > sum(map(_starts_with_a_name, columns))


def _starts_with_data(column: Column) -> bool:
    first = Column("", [column.name])
    is_sentence = first.words > 4 or (first.words > 2 and column.is_prose and first.is_arabic) or first.length > 60
    return column.name in column.values or (is_sentence and column.is_text) or bool(first.numbers and column.numbers)


def _starts_with_a_name(column: Column) -> bool:
    """Whether the first cell is a bare word above sentences, numbers or a few other values."""
    is_unlike = column.words > 5 or bool(column.numbers) or (column.is_categorical and len(column.values) <= 10)
    return is_unlike and column.name not in column.values and bool(re.fullmatch(r"[A-Za-z][\w.-]*", column.name))


def with_sentences(part: Part, sample: Sample) -> Part:
    """The part with its rows merged into sentences, if each row of its sample is one token with its tag."""
    tokens, tags = sample.named(_TOKEN_NAMES)[:1], sample.named(_TAG_NAMES)[:1]
    if not (tokens and tags and tokens[0].is_scalar and tokens[0].words < 1.2):
        return part
    for column in [*sample.matching(_SENTENCE_ID), *sample.named(["id", "doc_id"])]:
        starts = sum(bool(cell) and cell != above for above, cell in pairwise([None, *column.cells]))
        if column.words <= 2 and 0 < starts * 2 <= sample.rows:
            return part.model_copy(update={"sentence_id": [column.name]})
    return part
