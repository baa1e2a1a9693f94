"""A data set's log as people read it."""

from datetime import UTC, datetime
from typing import Any

from corpus_audit.store.home import Store

_STANDINGS = {True: "accepted", False: "rejected", None: "undecided"}


def history_rows(store: Store, dataset: str) -> list[dict[str, Any]]:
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
