"""Erase what a workbook keeps of a cell outside its sheet, so that a dropped or rewritten cell is really gone."""

import posixpath
import re
from collections.abc import Callable, Iterable
from xml.parsers import expat

from corpus_audit.repair.edits import CannotEditError

Members = dict[str, bytes]
"""The content of each member of a workbook's zip."""

_SHARED_STRINGS = "xl/sharedstrings.xml"
_SHARED_STRING = re.compile(rb"<((?:\w+:)?)si(?:/>|>.*?</\1si>)", re.DOTALL)
_RELATIONSHIP = re.compile(rb"<Relationship [^>]*>")
_HYPERLINK = re.compile(rb"<hyperlink [^>]*/>")
_COMMENT = re.compile(rb'(<(?:comment|threadedComment) [^>]*?ref="([A-Z]+\d+)"[^>]*>\s*<text>).*?(</text>)', re.DOTALL)
_CHART_CACHE = re.compile(rb"<((?:\w+:)?(?:str|num|multiLvlStr)Cache)>.*?</\1>", re.DOTALL)


def refuse_copies_of_cells(members: Members) -> None:
    """Pivot tables and tracked changes hold the cells once more, in a form that is not edited here."""
    if any(re.search(r"(?i)(^|/)(pivotCache|revisions)/", name) for name in members):
        raise CannotEditError("its workbook has a pivot table or tracked changes, which keep a copy of the cells")


def erase_links_and_comments(members: Members, sheet: str, is_gone: Callable[[str], bool]) -> None:
    """Remove the hyperlink and empty the comment of each cell of a sheet that is gone. A cell is named as in B7."""
    gone_links = [link for link in _HYPERLINK.findall(members[sheet]) if is_gone(_attribute(link, "ref"))]
    if gone_links:
        kept = _without(_HYPERLINK, members[sheet], gone_links)
        members[sheet] = re.sub(rb"<hyperlinks>\s*</hyperlinks>", b"", kept)
    folder, name = posixpath.split(sheet)
    relationships = f"{folder}/_rels/{name}.rels"
    unused_ids = {_attribute(link, "r:id") for link in gone_links}
    unused_ids -= {_attribute(link, "r:id") for link in _HYPERLINK.findall(members[sheet])}
    listed = _RELATIONSHIP.findall(members.get(relationships, b""))
    if unused := [entry for entry in listed if _attribute(entry, "Id") in unused_ids]:
        members[relationships] = _without(_RELATIONSHIP, members[relationships], unused)

    def emptied(comment: re.Match[bytes]) -> bytes:
        return comment[1] + comment[3] if is_gone(comment[2].decode()) else comment[0]

    for entry in listed:
        target = posixpath.normpath(posixpath.join(f"/{folder}", _attribute(entry, "Target"))).lstrip("/")
        if "comment" in _attribute(entry, "Type").lower() and target in members:
            members[target] = _COMMENT.sub(emptied, members[target])


def erase_caches(members: Members, sheets: Iterable[str]) -> None:
    """Empty each shared string that no cell uses, and remove the values that charts keep and the preview picture."""
    used = {index for sheet in sheets for index in _shared_strings_used(members[sheet])}
    for name in list(members):
        if name.lower() == _SHARED_STRINGS:
            members[name] = _only_strings(members[name], used)
        elif name.startswith("xl/charts/"):
            members[name] = _CHART_CACHE.sub(b"", members[name])
        elif name.startswith("docProps/thumbnail"):
            del members[name]
            for listing in ("_rels/.rels", "[Content_Types].xml"):
                members[listing] = re.sub(rb"<\w+ [^>]*docProps/thumbnail[^>]*/>", b"", members[listing])


def _only_strings(xml: bytes, used: set[int]) -> bytes:
    """The table of shared strings with the unused ones empty, so that the others keep their numbers."""
    index = -1

    def kept(entry: re.Match[bytes]) -> bytes:
        nonlocal index
        index += 1
        prefix = entry[1]
        return entry[0] if index in used else b"<%ssi><%st/></%ssi>" % (prefix, prefix, prefix)

    return _SHARED_STRING.sub(kept, xml)


def _shared_strings_used(sheet: bytes) -> set[int]:
    """A real parser reads the sheet, since a cell that a pattern missed would lose its text."""
    used: set[int] = set()
    digits: list[str] = []
    is_shared = False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_shared
        digits.clear()
        if tag.rpartition(":")[2] == "c":
            is_shared = attributes.get("t") == "s"

    def end(tag: str) -> None:
        if is_shared and digits and tag.rpartition(":")[2] == "v":
            used.add(int("".join(digits)))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, digits.append
    parser.Parse(sheet, True)
    return used


def _attribute(element: bytes, name: str) -> str:
    found = re.search(rf'\s{name}="([^"]*)"', element.decode())
    return found[1] if found else ""


def _without(pattern: re.Pattern[bytes], xml: bytes, elements: Iterable[bytes]) -> bytes:
    unwanted = set(elements)
    return pattern.sub(lambda found: b"" if found[0] in unwanted else found[0], xml)
