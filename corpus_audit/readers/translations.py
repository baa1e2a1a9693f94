"""TMX and XLIFF 1.2 and 2.0. A row is a source segment with its translation."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from xml.etree.ElementTree import Element

import numpy as np
import pyarrow as pa

from corpus_audit.readers.batches import Batch, Request, refuse_width
from corpus_audit.readers.inline_tags import InlineTags
from corpus_audit.readers.xml_units import Unit, xml_units

Row = dict[str, str | None]
UNIT_TAGS = {"tmx": ("tu",), "xliff": ("trans-unit", "unit")}
_ANY_LANGUAGE = "*all*"
_ALWAYS_GIVEN = ("source", "target")


def read_translations(request: Request, declared: str) -> Iterator[Batch]:
    for units in _rows_by_unit(request, declared):
        if not (rows := [row for _, unit_rows in units for row in unit_rows]):
            continue
        names = dict.fromkeys(chain.from_iterable(rows))
        refuse_width(request.name, len(names))
        columns = {name: [row.get(name) for row in rows] for name in names}
        filled = {name: cells for name, cells in columns.items() if name in _ALWAYS_GIVEN or any(cells)}
        lines = [line for line, unit_rows in units for _ in unit_rows]
        yield Batch(pa.table({name: pa.array(cells, pa.string()) for name, cells in filled.items()}), np.array(lines))


def rows_per_unit(request: Request, declared: str) -> list[int]:
    """Return how many rows each unit gives, in the file's order. One that is not to be translated gives none."""
    return [len(rows) for units in _rows_by_unit(request, declared) for _, rows in units]


def _rows_by_unit(request: Request, declared: str) -> Iterator[list[tuple[int, list[Row]]]]:
    """Yield each unit's line and rows, some units at a time."""
    rows_of = _TmxRows(request.name).of if declared == "tmx" else partial(_xliff_rows, file_name=request.name)
    for units in xml_units(request, declared, UNIT_TAGS[declared]):
        yield [(unit.line, list(rows_of(unit))) for unit in units]


def _notes(element: Element) -> str | None:
    return "\n".join([note.text or "" for note in element.iter("note")]) or None


class _TmxRows:
    """Gives a row for each language of a unit other than the source language."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._first_language: str | None = None

    def of(self, unit: Unit) -> Iterator[Row]:
        element, tags = unit.element, InlineTags()
        variants = element.findall("tuv")
        source = self._source(unit, variants)
        source_text = tags.text_of(source.find("seg"))
        properties = {prop.get("type", "prop"): prop.text for prop in element.findall("prop")}
        for target in [variant for variant in variants if variant is not source] or [Element("tuv")]:
            row: Row = {
                "id": element.get("tuid"),
                "document": self._file,
                "source": source_text,
                "target": tags.text_of(target.find("seg")),
                "source_language": _language(source) or None,
                "target_language": _language(target) or None,
                "note": _notes(element),
            }
            for name, value in properties.items():
                row[f"{name}_prop" if name in row else name] = value
            yield row

    def _source(self, unit: Unit, variants: list[Element]) -> Element:
        """Return the variant in the source language, or an empty one. Where any may be the source, the first is."""
        if self._first_language is None and variants:
            self._first_language = _language(variants[0])
        wanted = unit.element.get("srclang") or unit.context.get("header", {}).get("srclang", _ANY_LANGUAGE)
        is_free = wanted.lower() == _ANY_LANGUAGE
        wanted = (self._first_language or "" if is_free else wanted).lower()
        same = [variant for variant in variants if _language(variant).lower() == wanted]
        same = same or [variant for variant in variants if _base(_language(variant)) == _base(wanted)]
        if not same and (is_free or len(variants) > 1):
            same = variants
        return same[0] if same else Element("tuv")


def _language(variant: Element) -> str:
    return variant.get("xml:lang") or variant.get("lang") or ""


def _base(language: str) -> str:
    """Return a language tag without its region or script."""
    return language.lower().replace("_", "-").partition("-")[0]


def _is_not_for_translation(unit: Unit) -> bool:
    if unit.element.get("translate") != "no":
        return False
    return not any("".join(target.itertext()).strip() for target in unit.element.iter("target"))


def _xliff_rows(unit: Unit, file_name: str) -> Iterator[Row]:
    if _is_not_for_translation(unit):
        return
    element, tags = unit.element, InlineTags()
    file, root = unit.context.get("file", {}), unit.context["xliff"]
    segments = list(_segments(element))
    for number, (source, target, state) in enumerate(segments, 1):
        unit_id = element.get("id")
        yield {
            "id": f"{unit_id}/{number}" if unit_id and len(segments) > 1 else unit_id,
            "document": file.get("original") or "/".join(filter(None, [file_name, file.get("id")])),
            "source": tags.text_of(source),
            "target": tags.text_of(target),
            "source_language": file.get("source-language") or root.get("srcLang"),
            "target_language": file.get("target-language") or root.get("trgLang"),
            "state": state,
            "note": _notes(element),
        }


def _segments(unit: Element) -> Iterator[tuple[Element | None, Element | None, str | None]]:
    """Yield the source, the target and the state of each of a unit's segments."""
    if unit.tag == "unit":
        for segment in unit.findall("segment"):
            yield segment.find("source"), segment.find("target"), segment.get("state")
        return
    target = unit.find("target")
    state = None if target is None else target.get("state")
    sources = _marked_segments(unit.find("seg-source"))
    if not (sources and (targets := _marked_segments(target))):
        yield unit.find("source"), target, state
        return
    for segment_id in sources | targets:
        yield sources.get(segment_id), targets.get(segment_id), state


def _marked_segments(side: Element | None) -> dict[str | None, Element]:
    """Return by their ids the segments that XLIFF 1.2 marks within a source or a target."""
    markers = [] if side is None else side.iter("mrk")
    return {marker.get("mid"): marker for marker in markers if marker.get("mtype") == "seg"}
