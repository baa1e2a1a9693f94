"""Stream chosen elements out of an XML file. No entity is expanded, and nothing outside the file is read."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Request
from corpus_audit.readers.json_structure import DEEPEST
from corpus_audit.readers.streams import LONGEST_LINE, chunks, raw_chunks, too_long

Attributes = dict[str, str]
_FEED_BYTES = 1 << 20
_CONTEXT_TAGS = ("header", "file")


class Unit(NamedTuple):
    element: Element
    """Its tags and those inside it have no namespace prefix."""
    line: int
    context: dict[str, Attributes]
    """By tag, the attributes of the root, and of the last header and file that began before the unit."""


def xml_units(request: Request, root: str, tags: Collection[str]) -> Iterator[list[Unit]]:
    """Yield the elements with these tags, some at a time, from a document whose outermost tag is `root`."""
    # XML names its own encoding. One that the contract names takes its place.
    is_recoded = request.part.encoding != "utf-8"
    parser = _UnitParser(request, root, tags, "utf-8" if is_recoded else None)
    for chunk in chunks(request) if is_recoded else raw_chunks(request):
        for start in range(0, len(chunk), _FEED_BYTES):
            yield parser.feed(chunk[start : start + _FEED_BYTES], is_last=False)
    yield parser.feed(b"", is_last=True)


class _UnitParser:
    def __init__(self, request: Request, root: str, tags: Collection[str], encoding: str | None) -> None:
        self._request, self._root, self._tags = request, root, tags
        self._context: dict[str, Attributes] = {}
        self._finished: list[Unit] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._line = self._unit_start = self._bytes_fed = 0
        self._expat = parser = expat.ParserCreate(encoding)
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.EntityDeclHandler = self._refuse_entity
        parser.SkippedEntityHandler = self._refuse_entity

    def feed(self, data: bytes, is_last: bool) -> list[Unit]:
        """Return the units that end within this piece of the file."""
        try:
            self._expat.Parse(data, is_last)
        except expat.ExpatError as error:
            raise UnreadableError(
                f"{self._request.name}, line {error.lineno}: not well-formed XML: {expat.ErrorString(error.code)}. "
                "Export the file again."
            ) from None
        except LookupError, ValueError:
            raise UnreadableError(f"{self._request.name} is in an unusual encoding. Save it as UTF-8.") from None
        self._bytes_fed += len(data)
        if self._bytes_fed - (self._unit_start if self._builder else self._expat.CurrentByteIndex) > LONGEST_LINE:
            raise too_long(self._request, self._expat.CurrentLineNumber)
        finished, self._finished = self._finished, []
        return finished

    def _start(self, name: str, attributes: Attributes) -> None:
        tag = name.rpartition(":")[2]
        if self._builder is None:
            if not self._context and tag != self._root:
                raise UnreadableError(f"{self._request.name} is XML, but not {self._root.upper()}. Export it again.")
            if tag not in self._tags:
                if tag == self._root or tag in _CONTEXT_TAGS:
                    self._context = self._context | {tag: attributes}
                return
            self._builder = TreeBuilder()
            self._expat.CharacterDataHandler = self._builder.data
            self._line, self._unit_start = self._expat.CurrentLineNumber, self._expat.CurrentByteIndex
        self._builder.start(tag, attributes)
        self._depth += 1
        if self._depth > DEEPEST:
            raise UnreadableError(
                f"{self._request.name}, line {self._line}: it is nested deeper than the limit of {DEEPEST} levels."
            )

    def _end(self, name: str) -> None:
        if self._builder is None:
            return
        element = self._builder.end(name.rpartition(":")[2])
        self._depth -= 1
        if not self._depth:
            self._finished.append(Unit(element, self._line, self._context))
            self._builder = self._expat.CharacterDataHandler = None

    def _refuse_entity(self, *_: object) -> NoReturn:
        raise UnreadableError(
            f"{self._request.name}, line {self._expat.CurrentLineNumber}: it has an XML entity of its own, and those "
            "are not expanded. Export the file with the characters themselves."
        )
