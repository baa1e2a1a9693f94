"""Regular expressions over Arrow texts."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.code_points import Array


def matches(texts: pa.Array, pattern: str) -> Array:
    """Whether each text has a match of an RE2 pattern. A null has none."""
    found: Array = pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)
    return found
