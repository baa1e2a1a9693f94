"""The files that inference leaves out, each with its reason."""

from collections import defaultdict
from collections.abc import Iterable

from corpus_audit.discovery.tables import Table
from corpus_audit.errors import listed

NOT_THE_DATA = "the name is not that of the data itself"


class Omissions:
    """Gathers what is left out, so that files with one reason share a note."""

    def __init__(self) -> None:
        self._by_reason: dict[str, list[str]] = defaultdict(list)
        self._other_sets: dict[str, None] = {}

    def add(self, table: Table, reason: str) -> None:
        self._by_reason[reason].append(table.title)

    def add_files(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            self._by_reason[reason].append(name)

    def add_other_set(self, table: Table) -> None:
        """Leave out a table that `--config` would choose by its folder."""
        folders = table.name.path.split("/")[: len(table.name.folder)]
        is_chosen_by_file = table.part.files and (table.part.sheet or table.part.field or table.name.subtask)
        self._other_sets[table.part.files[0] if is_chosen_by_file else "/".join(folders) or table.title] = None

    def notes(self, main: Table) -> list[str]:
        notes = [f"Left out {listed(names, 5, quote='')}: {reason}." for reason, names in self._by_reason.items()]
        if self._other_sets:
            notes.insert(
                0,
                f"There are several data sets here. Audited the one with {main.title}, and not "
                f"{listed(self._other_sets, 10)}. Choose another with --config and its folder or file.",
            )
        return notes
