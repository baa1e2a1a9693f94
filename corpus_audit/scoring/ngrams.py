"""Tokens as sacrebleu makes them, and how many n-grams a text shares with its references."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.code_points import SPACES, Array, Texts, code_points, kernel

CHARACTERS, WORDS, CHRF_WORDS, MTEVAL, CHINESE = range(5)
"""Without whitespace; between whitespace; the same with one punctuation mark split off; sacrebleu's 13a; its zh."""
_DIGIT, _STOP, _DASH, _SYMBOL, _APOSTROPHE, _OTHER = (1 << bit for bit in range(6))
_PUNCTUATION, _NOT_DIGIT = _STOP | _DASH | _SYMBOL | _APOSTROPHE, 63 - _DIGIT
_KINDS = np.full(129, _OTHER)
for _kind, _members in (
    (_SYMBOL, string.punctuation),
    (_DIGIT, string.digits),
    (_STOP, ".,"),
    (_DASH, "-"),
    (_APOSTROPHE, "'"),
):
    _KINDS[list(_members.encode())] = _kind
# The code points that sacrebleu's zh makes tokens of. They include general punctuation and symbols.
_IS_CHINESE = np.zeros(0xFFF1, np.bool_)
for _first, _last in (
    *((0x2001, 0x2A6D), (0x2E80, 0x2FDF), (0x2FF0, 0x303F), (0x3100, 0x312F), (0x31A0, 0x31EF), (0x3200, 0x4DB5)),
    *((0x4E00, 0x9FBB), (0xF900, 0xFA2D), (0xFA30, 0xFA6A), (0xFA70, 0xFAD9), (0xFE10, 0xFE1F), (0xFE30, 0xFE4F)),
    (0xFF00, 0xFFEF),
):
    _IS_CHINESE[_first : _last + 1] = True
_MTEVAL_REPLACES = {"<skipped>": "", "-\n": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}
_MIXER = 0x9E3779B97F4A7C15 - 2**64


def tokens_of(texts: pa.Array, style: int) -> Texts:
    """Return the tokens of each text. A character is its code point, and a word a 64-bit hash."""
    if style == CHINESE:
        texts = pc.utf8_trim(texts, "".join(map(chr, np.flatnonzero(SPACES))))
    if style == MTEVAL:
        odd = pc.match_substring_regex(texts, "|".join(_MTEVAL_REPLACES)).fill_null(False)
        if odd.true_count:
            texts = pc.replace_with_mask(
                texts, odd, pa.array(map(_unescaped, texts.filter(odd).to_pylist()), texts.type)
            )
    return Texts(*_tokens(*code_points(texts), style))


def word_overlaps(one: pa.Array, other: pa.Array) -> Array:
    """Return the Jaccard similarity of the sets of words of each two texts, and 0 where both have none."""
    count, words = len(one), tokens_of(pa.concat_arrays([one, other]), WORDS)
    texts = np.repeat(np.arange(2 * count), np.diff(words.starts))
    # One number holds the row, the word and the side, so sorting puts a word of both texts side by side.
    word_bits = 62 - count.bit_length()
    keys = np.sort((texts % count) << word_bits + 1 | (words.units >> 8) % (1 << word_bits) << 1 | texts // count)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    rows = keys >> word_bits + 1
    shared = np.bincount(rows[1:][np.diff(keys >> 1) == 0], minlength=count)
    overlaps: Array = shared / np.maximum(np.bincount(rows, minlength=count) - shared, 1)
    return overlaps


def _unescaped(text: str) -> str:
    text = text.rstrip()
    for old, new in _MTEVAL_REPLACES.items():
        text = text.replace(old, new)
    return text


@kernel
def _spaced(source: Array, size: int, target: Array, left: int, right: int, before: bool) -> int:
    """One of 13a's substitutions: a space inside each such pair of characters, and one before or after it."""
    at = made = 0
    while at < size:
        if at + 1 < size and _KINDS[min(source[at], 128)] & left and _KINDS[min(source[at + 1], 128)] & right:
            target[made : made + 4] = 32
            first = made + 1 if before else made
            target[first], target[first + 2] = source[at], source[at + 1]
            at, made = at + 2, made + 4
        else:
            target[made] = source[at]
            at, made = at + 1, made + 1
    return made


@kernel
def _word(points: Array, start: int, end: int) -> int:
    code = end - start
    for at in range(start, end):
        code = (code ^ code >> 29) * _MIXER + points[at]
    return (code ^ code >> 32) * _MIXER


@kernel
def _tokens(points: Array, starts: Array, style: int) -> tuple[Array, Array]:
    tokens, token_starts = np.empty(len(points), np.int64), np.zeros(len(starts), np.int64)
    longest = count = 0
    for text in range(len(starts) - 1):
        longest = max(longest, starts[text + 1] - starts[text])
    line, spare = np.empty(5 * longest + 8, np.int32), np.empty(5 * longest + 8, np.int32)
    splits_punctuation = style in (MTEVAL, CHINESE)
    # 13a puts a space at each end of a text before it splits punctuation off, and zh does not.
    padding = 0 if style == CHINESE else 1
    for text in range(len(starts) - 1):
        line[0], size, kinds = 32, padding, 0
        for at in range(starts[text], starts[text + 1]):
            point = points[at]
            if style == CHARACTERS:
                tokens[count] = point
                count += not SPACES[min(point, len(SPACES) - 1)]
                continue
            kind = _KINDS[min(point, 128)]
            kinds |= kind
            if (splits_punctuation and kind == _SYMBOL) or (style == CHINESE and _IS_CHINESE[min(point, 0xFFF0)]):
                line[size], line[size + 1], line[size + 2] = 32, point, 32
                size += 3
            else:
                line[size] = point
                size += 1
        line[size] = 32
        size += padding
        if splits_punctuation and kinds & _STOP:
            size = _spaced(spare, _spaced(line, size, spare, _NOT_DIGIT, _STOP, False), line, _STOP, _NOT_DIGIT, True)
        if splits_punctuation and kinds & _DASH:
            size = _spaced(line, size, spare, _DIGIT, _DASH, False)
            line, spare = spare, line
        line[size], start = 32, 0
        for end in range(size + 1):
            if not SPACES[min(line[end], len(SPACES) - 1)]:
                continue
            if style == CHRF_WORDS and end - start > 1:
                cut = end - 1 if _KINDS[min(line[end - 1], 128)] & _PUNCTUATION else start + 1
                if (_KINDS[min(line[end - 1], 128)] | _KINDS[min(line[start], 128)]) & _PUNCTUATION:
                    tokens[count] = _word(line, start, cut)
                    count, start = count + 1, cut
            if end > start:
                tokens[count] = _word(line, start, end)
                count += 1
            start = end + 1
        token_starts[text + 1] = count
    return tokens[:count], token_starts


@kernel
def shared_ngrams(tokens: Array, starts: Array, references: int, orders: int) -> Array:
    """The texts are all the hypotheses, then all the first references, and so on.

    Gives, by row, reference and order, the clipped count of shared n-grams. One more place after the references is
    for them all at once, as BLEU counts. An n-gram is known by the slot of its shorter start and its last token, so
    counts are exact, and one whose start the other side lacks is not looked up.
    """
    rows = (len(starts) - 1) // (references + 1)
    shared = np.zeros((rows, references + 1, orders), np.int64)
    longest = 1
    for row in range(rows):
        longest = max(longest, starts[row + 1] - starts[row])
    keys, slots = np.empty(8 * longest, np.int64), np.zeros(len(tokens), np.int32)
    # For each slot: when it was filled, its count in the hypothesis, the reference that last had it, the count
    # there, and the most in any reference.
    table = np.zeros((8 * longest, 5), np.int32)
    now = 0
    for row in range(rows):
        mask = 1
        while mask < 4 * (starts[row + 1] - starts[row]) - 1:
            mask = 2 * mask + 1
        for order in range(orders):
            now += 1
            for side in range(references + 1):
                own = overall = 0
                for at in range(starts[side * rows + row], starts[side * rows + row + 1] - order):
                    if slots[at] < 0:
                        continue
                    key = tokens[at + order] + (np.int64(slots[at]) << 32)
                    slot = ((key ^ key >> 25) * _MIXER >> 32) & mask
                    while table[slot, 0] == now and keys[slot] != key:
                        slot = (slot + 1) & mask
                    if table[slot, 0] != now:
                        if side:
                            slots[at] = -1
                            continue
                        keys[slot], table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 4] = key, now, 0, 0, 0
                    slots[at] = slot
                    if not side:
                        table[slot, 1] += 1
                        continue
                    seen = table[slot, 3] + 1 if table[slot, 2] == side else 1
                    table[slot, 2], table[slot, 3] = side, seen
                    own += seen <= table[slot, 1]
                    overall += (seen <= table[slot, 1]) & (seen > table[slot, 4])
                    table[slot, 4] = max(table[slot, 4], seen)
                if side:
                    shared[row, side - 1, order] = own
                    shared[row, references, order] += overall
            if not shared[row, references, order]:
                break
            for at in range(starts[row], starts[row + 1] - order):
                if slots[at] >= 0 and not table[slots[at], 4]:
                    slots[at] = -1
    return shared
