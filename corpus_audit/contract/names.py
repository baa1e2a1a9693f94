"""Users' names, as Dagster and the file system allow them."""

import hashlib
import keyword
import re
from collections import Counter
from collections.abc import Iterable

# Dagster refuses these, and Python's keywords, as the name of a definition.
_RESERVED = re.compile(r"context|conf|config|meta|arg_dict|dict|int|str|float|bool|type|(in|out)put(_arg_dict)?")
_LONGEST = 40


def tagged_name(name: str, identity: str | None = None) -> str:
    """Return the ASCII letters and digits of a name, with a hash that sets it apart from every other."""
    tag = hashlib.sha256((identity or name).encode(errors="surrogatepass")).hexdigest()[:8]
    return "_".join([*re.findall(r"[A-Za-z0-9]+", name[:_LONGEST]), tag])


def legal_names(names: Iterable[str]) -> dict[str, str]:
    """Return a distinct legal name for each. Hyphens become underscores; a greater change, or a clash, adds a hash."""
    plain = {name: name.replace("-", "_") for name in names}
    uses = Counter(plain.values())
    chosen = {}
    for name, candidate in plain.items():
        clashes = candidate != name and uses[candidate] > 1
        chosen[name] = candidate if _is_legal(candidate) and not clashes else tagged_name(name)
    return chosen


def _is_legal(name: str) -> bool:
    is_reserved = keyword.iskeyword(name) or _RESERVED.fullmatch(name)
    return bool(re.fullmatch(rf"[A-Za-z0-9_]{{1,{_LONGEST}}}", name)) and not is_reserved
