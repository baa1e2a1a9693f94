"""CoNLL and CoNLL-U: a line for each token, and an empty line after each sentence. A sentence is a row."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, refuse_width
from corpus_audit.readers.conll_layout import DOCUMENT_START, TAGS, TREEBANK, ConllLayout, find_conll_layout
from corpus_audit.readers.json_lists import json_lists
from corpus_audit.readers.line_files import text_lines
from corpus_audit.readers.streams import LONGEST_LINE, NOT_UTF8, read_ahead, too_long

Mask = NDArray[np.bool_]
_COMMENT = re.compile(r"#\s*(?:([\w.-]{1,40}(?: [\w.-]{1,40})?)\s*=|([\w.-]{1,40}):\s|(id)\s)(.*)", re.DOTALL)
_SENTENCE_KEYS = ("text", "sent_id", "id")
_DAMAGED = "\0"


def read_conll(request: Request, declared: str) -> Iterator[Batch]:
    layout = TREEBANK if declared == "conllu" else find_conll_layout(request)
    refuse_width(request.name, len(layout.names))
    for lines, first_line in read_ahead(_whole_sentences(request, layout)):
        yield _Sentences(request.name, layout, lines, first_line).batch()


def _whole_sentences(request: Request, layout: ConllLayout) -> Iterator[tuple[pa.Array, int]]:
    """Yield runs of lines that end where a sentence does, each with the number of its first line."""
    waiting, first_line = pa.array([], pa.string()), 1
    for lines in text_lines(request):
        waiting = pa.concat_arrays([waiting, pc.ascii_rtrim_whitespace(lines.fill_null(_DAMAGED))])
        if layout.has_header and first_line == 1:
            waiting, first_line = waiting[1:], 2
        empty = np.flatnonzero(pc.binary_length(waiting).to_numpy() == 0)
        if len(empty):
            end = int(empty[-1]) + 1
            yield waiting[:end], first_line
            waiting, first_line = waiting[end:], first_line + end
        if waiting.nbytes > LONGEST_LINE:
            raise too_long(request, first_line)
    if len(waiting):
        yield waiting, first_line


def _mask(truths: pa.Array) -> Mask:
    mask: Mask = truths.to_numpy(zero_copy_only=False)
    return mask


class _Sentences:
    """The sentences in a run of lines."""

    def __init__(self, file: str, layout: ConllLayout, lines: pa.Array, first_line: int) -> None:
        self._file, self._layout, self._lines, self._first_line = file, layout, lines, first_line
        is_filled = (pc.binary_length(lines).to_numpy() > 0) & ~_mask(pc.starts_with(lines, DOCUMENT_START))
        self._is_first = is_filled & ~np.concatenate([[False], is_filled[:-1]])
        self._starts = np.flatnonzero(self._is_first)
        self._sentence_of = np.cumsum(self._is_first) - 1
        self._faults: dict[int, tuple[int, str]] = {}
        self._reject(np.flatnonzero(_mask(pc.equal(lines, _DAMAGED))), NOT_UTF8)
        is_comment, self._comments = self._read_comments()
        self._token_lines = np.flatnonzero(is_filled & ~is_comment)

    def batch(self) -> Batch:
        cells = self._token_cells()
        offsets = self._offsets(self._token_lines)
        columns = {name: self._lists(cells, index) for index, name in enumerate(self._layout.names) if name}
        # Comments that stand alone, such as a licence, are no sentence.
        is_row = offsets[1:] > offsets[:-1]
        for key, values in self._comments.items():
            column = pa.array([values.get(sentence) for sentence in range(len(self._starts))], pa.string())
            columns[f"{key}_comment" if key in columns else key] = column
            if key in _SENTENCE_KEYS:
                is_row[list(values)] = True
        is_row[list(self._faults)] = False
        rejects = [
            Reject.of(self._first_line + index, reason, self._lines[index].as_py().strip(_DAMAGED).encode())
            for index, reason in sorted(self._faults.values())
        ]
        table = pa.table(columns)
        return Batch(table if is_row.all() else table.filter(is_row), self._first_line + self._starts[is_row], rejects)

    def _reject(self, indices: Numbers, reason: str) -> None:
        """Set aside the sentences of these lines, each with its first fault."""
        for index in indices.tolist():
            self._faults.setdefault(int(self._sentence_of[index]), (index, reason))

    def _read_comments(self) -> tuple[Mask, dict[str, dict[int, str]]]:
        """Return which lines are comments, and each key's value by sentence."""
        is_comment = np.zeros(len(self._lines), bool)
        comments: dict[str, dict[int, str]] = defaultdict(dict)
        marked = np.flatnonzero(_mask(pc.starts_with(self._lines, "#")))
        lines, sentences = self._lines.take(marked).to_pylist(), self._sentence_of[marked].tolist()
        for index, line, sentence in zip(marked.tolist(), lines, sentences, strict=True):
            may_be_comment = self._layout.is_numbered or self._is_first[index] or is_comment[index - 1]
            if may_be_comment and self._layout.is_comment(line):
                is_comment[index] = True
                if found := _COMMENT.match(line):
                    comments[found[1] or found[2] or found[3]].setdefault(sentence, found[4].strip(" \t"))
        refuse_width(self._file, len(comments))
        return is_comment, comments

    def _token_cells(self) -> pa.ListArray:
        """Return the cells of each token's line. The last cell takes the rest of the line."""
        layout, lines = self._layout, self._lines.take(self._token_lines)
        if layout.is_treebank:
            return self._words(pc.split_pattern(lines, "\t"))
        splits = len(layout.names) - 1
        if layout.delimiter:
            return pc.split_pattern(lines, layout.delimiter, max_splits=splits)
        return pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(lines), max_splits=splits)

    def _words(self, cells: pa.ListArray) -> pa.ListArray:
        """Return a treebank's lines without its ranges, such as 3-4, and its empty nodes, such as 5.1."""
        is_misshapen = pc.list_value_length(cells).to_numpy() != len(self._layout.names)
        self._reject(self._token_lines[is_misshapen], "a token's line does not have CoNLL-U's 10 cells")
        numbers = pc.list_element(cells, 0)
        is_word = ~_mask(pc.match_substring_regex(numbers, r"^\d+[-.]\d+$"))
        self._token_lines = self._token_lines[is_word]
        first_words = self._offsets(self._token_lines)[self._sentence_of[self._token_lines]]
        due = pa.array(np.arange(1, len(first_words) + 1) - first_words).cast(pa.string())
        self._reject(
            self._token_lines[_mask(pc.not_equal(numbers.filter(is_word), due))],
            "its sentence's tokens are not numbered 1, 2, 3 and on: a token or an empty line is missing",
        )
        return cells.filter(is_word)

    def _offsets(self, lines: Numbers) -> Numbers:
        """Return where each sentence starts among these lines, and where the last one ends."""
        return np.searchsorted(lines, np.append(self._starts, len(self._lines)))

    def _lists(self, cells: pa.ListArray, index: int) -> pa.Array:
        """Return one column as a list for each sentence. A line that lacks the cell makes its list shorter."""
        bounds = cells.offsets.to_numpy()
        has_cell = np.diff(bounds) > index
        elements = pc.ascii_trim(cells.values.take(bounds[:-1][has_cell] + index), " ")
        if self._layout.names[index] == TAGS:
            elements = self._nested_tags(elements)
        return json_lists(elements, self._offsets(self._token_lines[has_cell]))

    def _nested_tags(self, tags: pa.Array) -> pa.Array:
        """Return each token's tags joined by one space, without the O that only pads a further column."""
        encoded = tags.dictionary_encode()
        tidied = []
        for cell in encoded.dictionary.to_pylist():
            each = cell.replace(self._layout.delimiter or " ", " ").split()
            tidied.append(" ".join([tag for tag in each if tag != "O"] or each[:1]))
        return pa.array(tidied, pa.string()).take(encoded.indices)
