"""A data set's log as people read it."""

from datetime import UTC, datetime
from typing import Any

from corpus_audit.store.home import Store
from corpus_audit.text.escaping import one_line

_STANDINGS = {True: "accepted", False: "rejected", None: "undecided"}


def last_audit_in_words(store: Store, dataset: str) -> str:
    """Return the name and standing of the delivery that was audited last, as in `week-3: rejected (fail)`."""
    history = store.history(dataset)
    if not (log := history.deliveries()):
        return ""
    return f"{one_line(log[-1].name, 24)}: {_STANDINGS[history.status_of(log[-1]).accepted]} ({log[-1].verdict})"


def history_rows(store: Store, dataset: str) -> list[dict[str, Any]]:
    """Return a row for each audit of a data set, with where its delivery stands today."""
    history = store.history(dataset)
    standings = {standing.entry.first: standing for standing in history.statuses()}
    return [
        entry.model_dump(exclude={"pin"})
        | {
            "time": datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds"),
            "standing": _STANDINGS[standings[entry.first].accepted],
            "decision": (decision := standings[entry.first].decision) and decision.model_dump(exclude={"delivery"}),
            "pruned": not store.audits.folder(entry.audit).exists(),
        }
        for entry in history.deliveries()
    ]
