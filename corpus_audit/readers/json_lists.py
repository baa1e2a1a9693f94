"""Write runs of texts as JSON lists, which is how a cell holds a list."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.readers.batches import Numbers

_NEEDS_ESCAPE = r'["\\\x00-\x1f]'


def json_lists(elements: pa.Array, offsets: Numbers) -> pa.Array:
    """Return a JSON list of the elements between each offset and the next. A null element becomes an empty text."""
    elements, starts = elements.fill_null(""), pa.array(offsets, pa.int32())
    lists = pa.ListArray.from_arrays(starts, elements)
    cells = pc.binary_join_element_wise('["', pc.binary_join(lists, '","'), '"]', "")
    needs_escape = pc.match_substring_regex(pc.binary_join(lists, ""), _NEEDS_ESCAPE)
    if pc.any(needs_escape).as_py():
        encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
        escaped = [encode(texts) for texts in lists.filter(needs_escape).to_pylist()]
        cells = pc.replace_with_mask(cells, needs_escape, pa.array(escaped, pa.string()))
    return pc.if_else(offsets[1:] > offsets[:-1], cells, "[]")
