"""The command that compares two audits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from corpus_audit.cli.options import AsJson
from corpus_audit.cli.screen import console, indented, is_log, show_inferred, showing_progress
from corpus_audit.errors import AuditError, ContractError
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.changes.diff import Changes, RowChange
    from corpus_audit.contract.schema import Contract
    from corpus_audit.store.home import Store


def diff(
    names: Annotated[list[str] | None, typer.Argument(metavar="[DATASET] [OLD NEW]")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every changed row to this CSV file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what changed between two deliveries: by default, the last two.

    DATASET is a contract, a data set's name or its source; the default is the one audited last. OLD and NEW are each
    a delivery's number, the start of a revision or of an audit's key, or a folder, file, zip or repo to audit now.
    """
    if out and out.exists():
        raise ContractError(f"{out} exists, and nothing is written over. Choose another name with --out.")
    with showing_progress():
        from corpus_audit.changes.diff import compare
        from corpus_audit.report.publishing import side_of
        from corpus_audit.store.home import Store

        store = Store()
        keys, inferred = _two_audits(store, names or [])
        old, new = (side_of(store, key) for key in keys)
    for contract in inferred:
        show_inferred(console(stderr=as_json), contract)
    if out:
        _prepare_file(out)
    with showing_progress("Comparing the rows"):
        changes = compare(store, old, new, out)
    if is_log(console()):
        sides = (old.audit, new.audit)
        changes = changes.without_secrets([split.name for audit in sides for split in audit.splits if split.private])
    if as_json:
        typer.echo(changes.model_dump_json(indent=1))
    else:
        _show(new.audit.dataset, changes)


def _prepare_file(out: Path) -> None:
    """Make the file's folder, and see that the file can be made in it."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(exist_ok=False)
        out.unlink()
    except OSError as error:
        raise AuditError(f"{out} cannot be written: {error.strerror}. Choose another name with --out.") from None


def _two_audits(store: Store, names: list[str]) -> tuple[list[str], list[Contract]]:
    """The keys of the old and the new audit, and any contracts that were inferred. A named source is audited now."""
    from corpus_audit import api
    from corpus_audit.cli.datasets import audit_key, known_contract, needed_contract, resolve_without_choices

    if len(names) > 3:
        raise ContractError("Give at most a data set and two deliveries: corpus-audit diff DATASET OLD NEW.")
    if len(names) < 2:
        history = store.history((contract := needed_contract(store, names[0] if names else None)).name)
        last = history.before(None)
        if not (last and (before := history.before(last.revision))):
            raise ContractError(
                f"'{contract.name}' has not had two different deliveries audited. "
                "To compare two now: corpus-audit diff OLD NEW."
            )
        return [before.audit, last.audit], []
    target = names[0] if len(names) == 3 else None
    known = needed_contract(store, target) if target else known_contract(store, None)
    keys, inferred = [], []
    for name in names[-2:]:
        if not (key := audit_key(store, known, name)):
            if name.isdigit() and not Path(name).exists():
                raise ContractError(f"There is no delivery {name}. `corpus-audit history` lists them.")
            if target and known:
                contract = api.with_source(known, name, store)
            else:
                contract = resolve_without_choices(name, store)
                if not api.is_contract(name):
                    inferred.append(contract)
            key = api.run_unlogged(contract, store, "compared").key
        keys.append(key)
    return keys, inferred


def _show(dataset: str, changes: Changes) -> None:
    screen = console()
    old, new = ((revision or "")[:12] for revision in (changes.old_revision, changes.new_revision))
    screen.print(f"{one_line(dataset)}: {old} ({changes.old_verdict}) → {new} ({changes.new_verdict})\n", style="bold")
    if not any(changes.rows.values()):
        screen.print("No row changed.")
    for kind, count in changes.rows.items():
        if count:
            screen.print(f"{count:,} {kind}", style="bold")
            for row in [row for row in changes.examples if row.change == kind][:2]:
                indented(screen, _in_words(row), 2)
    if changes.findings:
        table = Table("Findings", box=None)
        for heading in ("mended", "new", "still open"):
            table.add_column(heading, justify="right")
        for check in changes.findings:
            unchecked = f" ({check.unchecked:,} not checked again)" if check.unchecked else ""
            waived = f" ({check.waived:,} waived)" if check.waived else ""
            table.add_row(
                one_line(check.check) + unchecked + waived, *(f"{n:,}" for n in (check.mended, check.new, check.open))
            )
        screen.print()
        screen.print(table, soft_wrap=False)
    if changes.shifts:
        screen.print("\nLargest shifts in shares", style="bold")
    for shift in changes.shifts[:6]:
        indented(screen, one_line(f"{shift.of} {shift.value} in {shift.split}: {shift.old:.1f}% → {shift.new:.1f}%"), 2)


def _in_words(row: RowChange) -> str:
    detail = {"relabelled": f"{row.old_label} → {row.new_label}: ", "moved": f"{row.old_split} → {row.new_split}: "}
    if row.columns:
        old, new = _around_the_difference(row.old_value or "", row.new_value or "")
        return one_line(f"{row.new_place}: {', '.join(row.columns)}: “{old}” → “{new}”", 400)
    text = one_line(row.new_text or row.old_text, 60)
    return one_line(f"{row.new_place or row.old_place}: {detail.get(row.change, '')}“{text}”", 400)


def _around_the_difference(old: str, new: str) -> list[str]:
    """Both texts, short, from a little before the first character in which they differ."""
    differences = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    start = max(next(differences, min(len(old), len(new))) - 25, 0)
    return [one_line(f"…{text[start:]}" if start else text, 60) for text in (old, new)]
