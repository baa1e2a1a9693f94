"""Tell from a file's first lines whether it is CoNLL, and which of its columns hold the tokens and the tags."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from corpus_audit.contract.parts import Format
from corpus_audit.readers.batches import Request, fold_header
from corpus_audit.readers.streams import chunks

TOKENS, TAGS = "tokens", "tags"
DOCUMENT_START = "-DOCSTART-"
_HEAD_BYTES = 1 << 16
_ENTITY_TAG = re.compile(r"O|[BIESLUM](?:[-_]\S+)?")
_TOKEN_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_NAMED_COMMENT = re.compile(r"# +\S+ +=")
_TOKEN_HEADERS = {"token", "tokens", "word", "words", "form", "text"}
_TAG_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "pos", "upos", "bio", "iob", "entity"}
_TREEBANK_COLUMNS = ("", TOKENS, "lemmas", TAGS, "xpos", "feats", "heads", "deprels", "deps", "misc")

Cells = list[str]
"""The cells of one token's line."""


@dataclass(frozen=True)
class ConllLayout:
    delimiter: str | None
    """None stands for any run of spaces."""
    names: Sequence[str]
    """The name of each column. One with an empty name is not kept."""
    is_numbered: bool = False
    """Each line starts with the token's number."""
    is_treebank: bool = False
    has_header: bool = False
    known_tags: frozenset[str] = frozenset()

    def is_comment(self, line: str) -> bool:
        """Return whether a line that starts with # is a comment. It may also be a token, such as a hashtag."""
        if self.is_numbered or _NAMED_COMMENT.match(line):
            return True
        cells = _cells(line, self.delimiter)
        if len(cells) == len(self.names) and not line.startswith("# "):
            return False
        further = " ".join(cells[len(self.names) - 1 :]).split()
        return not (further and all(tag in self.known_tags or _ENTITY_TAG.fullmatch(tag) for tag in further))


TREEBANK = ConllLayout("\t", _TREEBANK_COLUMNS, is_numbered=True, is_treebank=True)


def conll_format(request: Request) -> Format | None:
    """Return `conll` or `conllu` if the file's first lines are tokens with their tags, else None."""
    head = _Head(request)
    if head.is_treebank:
        return "conllu"
    if head.width < 2 or head.token_column is None or head.tag_column is None:
        return None
    tokens, tags = head.column(head.token_column), head.column(head.tag_column)
    if len(tokens) < 0.8 * len(head.lines) or sum(" " in token for token in tokens) > 0.05 * len(tokens):
        return None
    has_sentences = 2 <= len(head.sentences) <= len(head.lines) / 2
    if head.entity_columns and any(len(tag) > 2 for tag in tags):
        # With more columns and no empty lines, it is a table in which a column numbers the sentences.
        return "conll" if has_sentences or head.width == 2 else None
    is_even = sum(len(cells) == head.width for cells in head.lines) >= 0.95 * len(head.lines)
    has_few_tags = len(set(tags)) < len(set(tokens)) and len(set(tags)) <= 0.6 * len(tags)
    return "conll" if has_sentences and is_even and has_few_tags else None


def find_conll_layout(request: Request) -> ConllLayout:
    """Return the layout that the file's first lines show. The contract's `header` names the columns instead."""
    head = _Head(request)
    if head.is_treebank and not request.part.header:
        return TREEBANK
    names = [f"column_{index + 1}" for index in range(head.width)]
    if head.is_numbered:
        names[0] = ""
    if head.token_column is not None:
        names[head.token_column] = TOKENS
    tags: list[str] = []
    if head.tag_column is not None:
        names[head.tag_column] = TAGS
        tags = head.column(head.tag_column)
        if head.has_nested_column:
            names.pop()
    return ConllLayout(
        head.delimiter,
        request.part.header or names,
        is_numbered=head.is_numbered,
        has_header=head.has_header,
        known_tags=frozenset(tags),
    )


def _cells(line: str, delimiter: str | None) -> Cells:
    return line.rstrip(" \t").split(delimiter) if delimiter else re.split("[ \t]+", line.strip(" \t"))


class _Head:
    """The token lines at the start of a file, with no comments."""

    def __init__(self, request: Request) -> None:
        start = next(chunks(request))
        lines = [line.decode(errors="replace") for line in start[:_HEAD_BYTES].splitlines()]
        if len(start) > _HEAD_BYTES:
            lines.pop()
        lines = [line for line in lines if not line.startswith(("#", DOCUMENT_START))]
        filled = [line.strip() for line in lines if line.strip()]
        has_tabs = sum("\t" in line for line in filled) * 2 > len(filled)
        self.delimiter = request.part.delimiter or ("\t" if has_tabs else None)
        first = {fold_header(cell) for cell in _cells(lines[0], self.delimiter)} if lines else set()
        self.has_header = bool(first & _TOKEN_HEADERS and first & _TAG_HEADERS)
        if self.has_header:
            # "word POS" may be a token with its tag, if the tag comes again.
            self.has_header = not any(line.split()[-1] == filled[0].split()[-1] for line in filled[1:])
        runs = groupby(lines[1:] if self.has_header else lines, key=lambda line: bool(line.strip()))
        self.sentences = [[_cells(line, self.delimiter) for line in run] for is_filled, run in runs if is_filled]
        self.lines = [cells for sentence in self.sentences for cells in sentence]

    def column(self, index: int) -> list[str]:
        return [cells[index].strip(" ") for cells in self.lines if index < len(cells)]

    @cached_property
    def width(self) -> int:
        """The number of columns. Nested tags make a line longer, so lines outside every entity are the measure."""
        outside = [cells for cells in self.lines if len(cells) > 1 and cells[-1] == "O"]
        widths = Counter(map(len, outside if len(outside) * 10 > len(self.lines) else self.lines))
        return max(widths, key=lambda width: widths[width], default=1)

    @cached_property
    def is_numbered(self) -> bool:
        numbers = sum(bool(_TOKEN_NUMBER.fullmatch(cell)) for cell in self.column(0))
        return self.width > 1 and numbers > 0.9 * len(self.lines)

    @cached_property
    def is_treebank(self) -> bool:
        if not (self.is_numbered and self.delimiter == "\t" and self.width == len(_TREEBANK_COLUMNS)):
            return False
        # Any table may have an index and nine more columns, but its seventh does not point at a token.
        heads = self.column(_TREEBANK_COLUMNS.index("heads"))
        words = [word for word in self.column(_TREEBANK_COLUMNS.index(TOKENS)) if " " not in word]
        return min(len(words), sum(head.isdigit() or head == "_" for head in heads)) * 2 > len(self.lines)

    @cached_property
    def entity_columns(self) -> list[int]:
        """The columns that hold mostly tags such as O and B-PER."""
        found = []
        for index in range(min(self.width, 50) if self.width > 1 else 0):
            cells = self.column(index)
            if sum(bool(_ENTITY_TAG.fullmatch(cell.partition(" ")[0])) for cell in cells) * 2 > len(cells):
                found.append(index)
        return found

    @cached_property
    def token_column(self) -> int | None:
        first = 1 if self.is_numbered else 0
        return next((index for index in range(first, self.width) if index not in self.entity_columns), None)

    @cached_property
    def has_nested_column(self) -> bool:
        """Whether the last column holds the inner entities of the one before it, and not another kind of tag."""
        if self.entity_columns[-2:] != [self.width - 2, self.width - 1]:
            return False
        pairs = [cells[-2:] for cells in self.lines if len(cells) == self.width]
        outer_types = {outer[2:] for outer, _ in pairs}
        inner_tags = [inner for _, inner in pairs if inner != "O"]
        if not inner_tags:
            # Entities are sparse, while chunks, which also come before a column of entities, cover most tokens.
            return sum(outer == "O" for outer, _ in pairs) * 2 > len(pairs)
        return sum(tag[2:] in outer_types for tag in inner_tags) * 2 > len(inner_tags)

    @cached_property
    def tag_column(self) -> int | None:
        if self.entity_columns:
            return self.entity_columns[-2 if self.has_nested_column else -1]
        return None if self.token_column == self.width - 1 else self.width - 1
