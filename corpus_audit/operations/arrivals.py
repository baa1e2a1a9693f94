"""What is waiting to be audited: new commits of a Hub repo, deliveries in an inbox, and a changed contract.

A watcher is a record, so that a sensor can keep it as its cursor. Losing it costs a poll, and never an audit.
"""

import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from corpus_audit.contract.locations import ARCHIVE_SUFFIX, hub_repo
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Watch
from corpus_audit.errors import AuditError, UnreadableError
from corpus_audit.notifications.recording import alert_owner, subject_of
from corpus_audit.notifications.terms import terms_of_audit, terms_today
from corpus_audit.operations.standing import standing_source
from corpus_audit.sources.folder import Folder, tree_stamp
from corpus_audit.sources.listing import is_data, is_litter, suffix_of
from corpus_audit.sources.patterns import files_of
from corpus_audit.store.history import History
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.outbox import Outbox

FAILED_POLLS_TOLD = 3
_STILL_COPYING = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")
_PATIENCE = 15
"""A delivery that looks unfinished is given this many times as long to settle."""


class Candidate(NamedTuple):
    """Something that a sensor may start a run for."""

    token: str
    """It names this arrival, and no other."""
    name: str
    source: str | None = None
    commits: dict[str, str] = {}


class Watcher(BaseModel):
    """What a sensor remembers from one look to the next."""

    failures: int = 0
    failing_since: float = 0
    problem: str | None = None

    def look(self, contract: Contract, store: Store, now: float) -> list[Candidate]:
        """Return what is ready and has had no verdict, oldest first."""
        raise NotImplementedError

    def _watching(self, contract: Contract, store: Store, now: float, poll: Callable[[], None]) -> None:
        try:
            poll()
            self.failures, self.problem = 0, None
        except AuditError as error:
            self.failing_since = self.failing_since if self.failures else now
            self.failures, self.problem = self.failures + 1, str(error)
            if self.failures >= FAILED_POLLS_TOLD:
                body = f"{error} Nothing new can be audited until this is mended. The sensor keeps trying."
                alert_owner(contract, store, f"unreachable {self.failing_since}", "the source is unreachable", body)


class HubWatcher(Watcher):
    polled: float = 0
    queue: list[tuple[str, dict[str, str]]] = []
    """The token and commits of each head that was seen and is not yet audited."""

    def look(self, contract: Contract, store: Store, now: float) -> list[Candidate]:
        done = [token for token in store.history(contract.name).arrivals() if token.startswith("hub:")]
        audited = [index for index, (token, _) in enumerate(self.queue) if token in done]
        self.queue = [
            (token, commits)
            for token, commits in self.queue[max(audited, default=-1) + 1 :]
            if set(commits) == set(hub_sources(contract))
        ]
        if now - self.polled >= (contract.watch or Watch()).every:
            self.polled = now
            self._watching(contract, store, now, lambda: self._poll(contract, done))
        return [Candidate(token, ", ".join(c[:12] for c in at.values()), commits=at) for token, at in self.queue]

    def _poll(self, contract: Contract, done: list[str]) -> None:
        from corpus_audit.sources.hub import current_commit

        commits = {place: current_commit(repo, 1) for place in hub_sources(contract) if (repo := hub_repo(place))}
        head, last = f"hub:{digest(json.dumps(commits))[:16]}", [*done, *(token for token, _ in self.queue)][-1:]
        # A repo that goes back to an earlier commit has changed again, so a token also says what came before.
        if not (last and last[0].startswith(head)):
            self.queue.append((f"{head}:{digest(last)[:8]}", commits))


class InboxWatcher(Watcher):
    seen: dict[str, float] = {}
    """When each delivery was first seen as it is now."""

    def look(self, contract: Contract, store: Store, now: float) -> list[Candidate]:
        watch, found = contract.watch, dict[str, Path]()
        assert watch and watch.inbox
        self._watching(contract, store, now, lambda: found.update(_entries(Path(str(watch.inbox)))))
        done = set(store.history(contract.name).arrivals())
        self.seen = {token: self.seen.get(token, now) for token in found if token not in done}
        return [
            Candidate(token, found[token].name, source=str(found[token]))
            for token, since in sorted(self.seen.items(), key=lambda item: item[1])
            if now - since >= watch.quiet_seconds
            and (now - since >= max(60, _PATIENCE * watch.quiet_seconds) or _looks_whole(contract, found[token]))
        ]


class ContractWatcher(Watcher):
    """Finds that the latest delivery had its notices under other terms than today's."""

    def look(self, contract: Contract, store: Store, now: float) -> list[Candidate]:
        history = store.history(contract.name)
        latest = history.latest()
        if not latest or not (then := _terms_when_announced(store, history, latest)):
            return []
        today = terms_today(contract, store)
        token = f"contract:{digest(latest.first, then, today)}"
        # Only the last of these counts, since a contract may be changed, changed back, and changed again.
        done = [arrival for arrival in history.arrivals() if arrival.startswith("contract:")]
        if then == today or token in done[-1:]:
            return []
        if latest.source != standing_source(contract, store) or not is_at_rest(contract, store, latest.source):
            return []
        commits = {latest.source: str(latest.revision)} if hub_repo(latest.source) else {}
        return [Candidate(token, latest.name, latest.source, commits)]


def is_at_rest(contract: Contract, store: Store, source: str) -> bool:
    """Return whether a source can be audited again: it is still there, and no new version is landing in the inbox."""
    path = Path(source)
    if hub_repo(source) or not (contract.watch and contract.watch.inbox == str(path.parent)):
        return bool(source) or not contract.splits
    return path.exists() and _inbox_token(path) in store.history(contract.name).arrivals()


def _terms_when_announced(store: Store, history: History, entry: Delivery) -> str | None:
    if noted := history.announced_under(entry):
        return noted
    # Release 0.1 noted no terms with its notices.
    return terms_of_audit(store, entry) if Outbox(history).about(subject_of(entry)) else None


def _inbox_token(path: Path) -> str:
    return f"inbox:{digest(ascii(path.name), tree_stamp(path))}"


def hub_sources(contract: Contract) -> list[str]:
    """Return the repos to watch. A contract that has only an inbox has none."""
    places = dict.fromkeys(map(contract.source_of, contract.parts())) if contract.source else {}
    return [place for place in places if hub_repo(place)]


def _entries(inbox: Path) -> Iterator[tuple[str, Path]]:
    try:
        paths = sorted(inbox.iterdir())
    except OSError as error:
        raise AuditError(f"The inbox {inbox} cannot be listed: {error.strerror}.") from None
    dated = []
    for path in paths:
        # A link could make the vendor's workbook quote any file that the owner can read.
        if is_litter(path.name) or path.name.lower().endswith(_STILL_COPYING) or path.is_symlink():
            continue
        with suppress(FileNotFoundError):
            if _is_delivery(path):
                dated.append((path.stat().st_mtime_ns, _inbox_token(path), path))
    return ((token, path) for _, token, path in sorted(dated))


def _is_delivery(path: Path) -> bool:
    """Return whether an entry of the inbox is to be audited. So is a .rar, so that its sender hears why not."""
    if path.is_dir():
        return any(path.iterdir())
    if ARCHIVE_SUFFIX.search(path.name) or path.suffix.lower() in (".rar", ".7z"):
        return True
    return is_data(path.name) and suffix_of(path.name) != ".txt"


def _looks_whole(contract: Contract, path: Path) -> bool:
    """Return whether a zip ends in its directory, or a folder has a file for each split."""
    try:
        if path.suffix.lower() == ".zip" and path.is_file():
            with path.open("rb") as file:
                start = file.read(2)
            return zipfile.is_zipfile(path) or start not in (b"", b"P", b"PK", b"\0\0")
        if path.is_file() and ARCHIVE_SUFFIX.search(path.name):
            return True
        listing = Folder(path)
        for split, parts in contract.splits.items():
            for part in (part for part in parts if not part.source):
                files_of(split, part, listing)
        return not any(name.lower().endswith(_STILL_COPYING) for name in listing.names)
    except OSError, UnreadableError:
        return False
