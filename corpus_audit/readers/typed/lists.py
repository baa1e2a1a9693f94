"""The one parser of cells that hold a list or an object, as JSON, Python or NumPy prints it."""

import ast
import json
import re
import warnings
from typing import Any

_TOKEN = re.compile(
    r"""
      (?P<string>[ub]?(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"))
    | (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\w.])
    | (?P<word>None|null|nan|NaN|True|true|False|false|np\.True_|np\.False_)\b
    | (?P<call>(?:array|list|np\.\w+)\()
    | (?P<open>[\[{(]) | (?P<close>[\]})]) | (?P<colon>:)
    | (?P<skipped>[\s,]+|dtype=(?:'[^']*'|\w+))
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSING = {"[": "]", "{": "}", "(": ")"}
_MAX_DEPTH = 200
_COLON = object()


def parse_cell(cell: str) -> Any:
    """The list or dict that a cell holds, or None if it holds anything else."""
    cell = cell.strip()
    if not cell.startswith(("[", "{", "(", "array([")):
        return None
    try:
        return json.loads(cell)
    except ValueError, RecursionError:
        pass
    try:
        return _printed_value(cell)
    except ValueError, SyntaxError, TypeError:
        return None


def as_json(cell: str) -> str | None:
    """The cell's list or dict as JSON, or None if it holds neither."""
    value = parse_cell(cell)
    if value is None:
        return None
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()


def _printed_value(cell: str) -> Any:
    """Python's own parser cannot be used: NumPy prints no commas, and it would read ['a' 'b'] as ['ab']."""
    stack: list[tuple[str, list[Any]]] = [("", [])]
    position, has_comma = 0, False
    while position < len(cell):
        if not (token := _TOKEN.match(cell, position)) or len(stack) > _MAX_DEPTH:
            raise ValueError("this is no printed list")
        position, text, items = token.end(), token[0], stack[-1][1]
        has_comma = has_comma or (token.lastgroup == "skipped" and "," in text)
        match token.lastgroup:
            case "string":
                items.append(_string(text))
            case "number":
                items.append(int(text) if text.lstrip("+-").isdigit() else float(text))
            case "word":
                items.append(None if text.lower() in ("none", "null", "nan") else "true" in text.lower())
            case "colon":
                items.append(_COLON)
            case "open" | "call":
                stack.append((text, []))
            case "close":
                opening, items = stack.pop()
                if _CLOSING.get(opening[-1:]) != text:
                    raise ValueError("the brackets do not match")
                stack[-1][1].append(_container(opening, items))
    [(_, [value])] = stack
    # A label such as (1) is no tuple.
    return value if has_comma or not cell.startswith("(") else None


def _container(opening: str, items: list[Any]) -> Any:
    """What a pair of brackets stands for. A set becomes a list."""
    if _COLON in items or (opening == "{" and not items):
        if opening != "{" or not items.count(_COLON) == items[1::3].count(_COLON) == len(items) / 3:
            raise ValueError("a colon stands outside a dict's entry")
        return {str(key): value for key, value in zip(items[::3], items[2::3], strict=True)}
    if len(opening) > 1:
        [wrapped] = items
        return wrapped
    return items


def _string(literal: str) -> str:
    literal = literal.lstrip("ub")
    if "\\" not in literal:
        return literal[1:-1]
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal))
