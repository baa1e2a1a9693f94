"""The pinned files of one split, with the settings that they are read by and the key that follows from both."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corpus_audit.contract.parts import Part
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import AuditError, MissingInputError, UnreadableError
from corpus_audit.readers.batches import Request, fold_header
from corpus_audit.readers.naming import ColumnNames
from corpus_audit.readers.shaping import columns_wanted, prefixes
from corpus_audit.readers.typed.columns import Typing
from corpus_audit.sources.hashing import as_pinned, confirm_unchanged
from corpus_audit.sources.patterns import Pinned, file_groups, files_of
from corpus_audit.store.database import Connection
from corpus_audit.store.home import Store
from corpus_audit.store.keys import READING_LAYERS, code_digest, digest
from corpus_audit.store.records import InputSnapshot, PinnedFile


class SplitInputs:
    """The pinned files of one split, submission or table, and the settings that they are read with."""

    def __init__(
        self,
        name: str,
        parts: Sequence[tuple[Part, Pinned]],
        mapped: Sequence[str],
        needed: Sequence[str] = (),
        label: str | None = None,
        classes: Mapping[str, list[str]] | None = None,
        inline: Contract | None = None,
        typing: Typing | None = None,
    ) -> None:
        """`inline` is the contract, if its lines are to be merged. Without `typing`, only the cells are stored."""
        self.inline, self.typing = inline, typing
        self.name, self.mapped, self.needed, self.label, self.classes = name, mapped, needed, label, classes or {}
        self.files = [group for part, pinned in parts for group in file_groups(part, pinned)]
        """Each file with its part; line-aligned files go together."""
        content = [
            (
                part.model_dump(exclude={"files", "source", "private"}),
                bool(part.source),
                [(name, file.sha256) for name, file in files],
            )
            for part, files in self.files
        ]
        self.key = digest(code_digest(READING_LAYERS), name, mapped, needed, label, self.classes, content, typing)

    @classmethod
    def of(cls, contract: Contract, pin: InputSnapshot, split: str) -> SplitInputs:
        try:
            snapshots = [(part, pin.snapshots[contract.source_of(part)]) for part in contract.splits[split]]
            parts = [(part, [(n, at.files[n]) for n in files_of(split, part, at)]) for part, at in snapshots]
        except KeyError, UnreadableError:
            raise MissingInputError("The contract names files that were not pinned. Materialize `source`.") from None
        roles, card = contract.roles(), pin.snapshots[contract.source].card
        mapped = [column for columns in roles.values() for column in columns]
        mapped += [name for name in contract.per_names() if name not in roles]
        typing = Typing.of(contract, pin.shapes)
        classes = card.config(contract.config).class_names if card else {}
        if not (contract.spans and contract.spans.is_inline):
            return cls(split, parts, mapped, roles["text"], contract.columns.label, classes, typing=typing)
        mapped += [contract.spans.category, contract.spans.severity]
        return cls(
            split, parts, mapped, [*roles["text"], *roles["over"]], contract.columns.label, classes, contract, typing
        )

    def column_names(self) -> ColumnNames:
        return ColumnNames(name for part, _ in self.files for name in columns_wanted(part, self.mapped))

    def requests(self, store: Store, database: Connection) -> Iterator[list[Request]]:
        """A request for each file, with a test before and after it that the file is still the pinned one."""
        expected = {
            fold_header(name) for wanted in self.column_names().stored_as for name in [wanted, *prefixes(wanted)]
        }
        for part, files in self.files:
            current = [(name, _still_pinned(name, file)) for name, file in files]
            yield [Request(name, Path(file.path), part, expected, database, store.scratch) for name, file in current]
            for name, file in current:
                confirm_unchanged(file, name)


def _still_pinned(name: str, file: PinnedFile) -> PinnedFile:
    if current := as_pinned(file, name):
        return current
    raise AuditError(f"{name} changed after the source was pinned. Audit it again, or materialize `source`.")
