"""Which file names count in the revision of a local source."""

import re
from collections.abc import Iterable

# A revision identifies a delivery in the store, so these two patterns must stay as they are when formats are added.
_COUNTED = re.compile(
    r".+\.(csv|tsv|tab|txt|jsonl|ndjson|json|parquet|pq|arrow|xlsx|xlsm|xls|ods"
    r"|zip|tar|tgz|7z|rar|bz2|xz|zst|conll|conllu|xml|tmx)(\.gz)?",
    re.IGNORECASE | re.DOTALL,
)
PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation|changelog|requirements)([-_. ].*)?\.txt"
    r"|(dataset_infos?|dataset_dict|dataset-metadata|state|config|croissant)\.json"
    r"|audit\.json|junit\.xml|findings\.xlsx|findings-.*\.csv|corpus-audit-(changes|realigned-.*)\.csv",
    re.IGNORECASE,
)


def names_in_revision(names: Iterable[str]) -> list[str]:
    """Return the names whose coming or going makes a new revision, though no split reads their files."""
    files = ((name, name.rpartition("/")[2]) for name in names)
    return [name for name, file in files if _COUNTED.fullmatch(file) and not PAPERWORK.fullmatch(file)]
