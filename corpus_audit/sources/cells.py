"""A Python value as the text of a cell."""

import json
from typing import Any

FRAME_INDEX = "__corpus_audit_index__"
"""The column in which a stored data frame keeps an index of integers. Findings cite it in place of a row number."""


def as_cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
