"""Which role each column of a data set plays, and which columns nothing checks."""

import re
from collections.abc import Iterable, Mapping

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.spans import INLINE_COLUMN
from corpus_audit.readers.batches import fold_header
from corpus_audit.readers.shaping import prefixes
from corpus_audit.store.records import SplitRecord
from corpus_audit.store.results import Unaudited

IGNORED = "the contract ignores it"


def column_roles(contract: Contract, records: Iterable[SplitRecord]) -> dict[str, list[str]]:
    """Each column of these splits with its roles. A column has the roles of its dotted fields, and of its new name."""
    named = contract.roles()
    if contract.spans and contract.spans.is_inline:
        named["spans"] = [contract.spans.category, contract.spans.severity]
    roles: dict[str, list[str]] = {}
    for role, names in named.items():
        for name in (fold_header(each) for dotted in names for each in (dotted, *prefixes(dotted))):
            if role not in roles.setdefault(name, []):
                roles[name].append(role)
    columns: dict[str, str] = {}
    for record in records:
        for column in record.columns:
            columns.setdefault(fold_header(column), column)
    found = {column: roles.get(folded, []) for folded, column in columns.items() if column != INLINE_COLUMN}
    for part in contract.parts():
        found |= {old: roles[fold_header(new)] for old, new in part.rename.items() if fold_header(new) in roles}
    return found


def unchecked_columns(contract: Contract, columns: Mapping[str, list[str]]) -> list[Unaudited]:
    """The columns that have no role, and that no rule, expectation or other key of the contract reads."""
    ignored = set(map(fold_header, contract.columns.ignore))
    read = {fold_header(name) for part in contract.parts() for name in [*part.where, *part.unnest]}
    read.update(map(fold_header, contract.per_names()))
    mentions = " ".join([*contract.rules.values(), *(str(each.kwargs) for each in contract.expectations.values())])
    return [
        Unaudited(kind="column", name=name, reason=IGNORED if fold_header(name) in ignored else "it has no role")
        for name, roles in columns.items()
        if not (roles or fold_header(name) in read or re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", mentions))
    ]
