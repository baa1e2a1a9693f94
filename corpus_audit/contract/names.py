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
    """What is legal of a name, and a tag that sets it apart from every other."""
    tag = hashlib.sha256((identity or name).encode(errors="surrogatepass")).hexdigest()[:8]
    return "_".join([*re.findall(r"[A-Za-z0-9]+", name[:_LONGEST]), tag])


def legal_names(names: Iterable[str]) -> dict[str, str]:
    """A distinct legal name for each. Hyphens become underscores; any greater change, or a clash, adds a tag."""
    plain = {name: name.replace("-", "_") for name in names}
    uses = Counter(plain.values())
    return {
        name: legal
        if re.fullmatch(rf"[A-Za-z0-9_]{{1,{_LONGEST}}}", legal)
        and (legal == name or uses[legal] == 1)
        and not (keyword.iskeyword(legal) or _RESERVED.fullmatch(legal))
        else tagged_name(name)
        for name, legal in plain.items()
    }
