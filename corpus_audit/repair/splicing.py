"""Replace ranges of a text or of bytes."""

from collections.abc import Iterable, Sequence

from corpus_audit.readers.batches import Numbers

Extent = tuple[int, int]
Replacement = tuple[int, int, bytes]
"""Where a range of a file's bytes starts and ends, and what takes its place."""


def spliced[Content: (str, bytes)](content: Content, replacements: Iterable[tuple[int, int, Content]]) -> Content:
    """The content with each range from a start to an end replaced."""
    pieces: list[Content] = []
    position = 0
    for start, end, replacement in sorted(replacements):
        pieces += [content[position:start], replacement]
        position = end
    pieces.append(content[position:])
    return content[:0].join(pieces)


def removals(elements: Sequence[Extent] | Numbers, dropped: set[int]) -> list[Extent]:
    """What to cut from a JSON list to drop these elements with their commas."""
    last_kept = next((index for index in reversed(range(len(elements))) if index not in dropped), -1)
    cuts = [(elements[index][0], elements[index + 1][0]) for index in sorted(dropped) if index < last_kept]
    if last_kept < len(elements) - 1:
        cuts.append((elements[last_kept][1] if last_kept >= 0 else elements[0][0], elements[-1][1]))
    return cuts
