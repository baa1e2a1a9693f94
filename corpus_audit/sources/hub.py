"""One commit of a Hugging Face data set repo as a source."""

import json
import logging
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, RepoFile, errors, get_session, hf_hub_download
from huggingface_hub.utils import disable_progress_bars, parse_ratelimit_headers  # type: ignore[attr-defined]

from corpus_audit.contract.locations import HubRepo
from corpus_audit.errors import AuditError, UnreadableError
from corpus_audit.progress import progress
from corpus_audit.sources.listing import MAX_FILES, Listing, hidden_among, in_order, is_litter
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest

ATTEMPTS = 3
LONGEST_WAIT_S = 20
_HOOKS_LOCK = threading.Lock()
_TOKEN = "log in with `hf auth login` or set HF_TOKEN"


class _BusyError(Exception):
    def __init__(self, response: httpx2.Response) -> None:
        limit, retry_after = parse_ratelimit_headers(response.headers), response.headers.get("Retry-After", "")
        self.status = response.status_code
        self.wait = int(retry_after) if retry_after.isdigit() else 0
        if limit and limit.remaining == 0:
            self.wait = limit.reset_in_seconds


class _StalledError(Exception):
    pass


class HubCommit(Listing):
    """Files come through the Hub client, so its token, endpoint and cache apply."""

    commit: str

    def __init__(self, repo: HubRepo, store: Store) -> None:
        self._repo = repo
        self.commit = current_commit(repo)
        # A commit never changes, so its list of files is asked for once.
        known = store.unpacked / f"{digest(HfApi().endpoint, repo.repo, self.commit, 'all files')}.json"
        if not known.exists():
            store.scratch.write(known, json.dumps(_ask(repo, self._list)))
        names = json.loads(known.read_bytes())
        self.names, self.hidden = [name for name in names if not is_litter(name)], hidden_among(names)

    def fetch(self, name: str) -> Path:
        progress.info("Fetching %s", name)
        repo = self._repo
        return Path(_ask(repo, lambda: hf_hub_download(repo.repo, name, repo_type="dataset", revision=self.commit)))

    def _list(self) -> list[str]:
        tree = HfApi().list_repo_tree(self._repo.repo, repo_type="dataset", revision=self.commit, recursive=True)
        names = list(islice((entry.path for entry in tree if isinstance(entry, RepoFile)), MAX_FILES + 1))
        if len(names) > MAX_FILES:
            raise UnreadableError(f"{self._repo} has more than {MAX_FILES:,} files. Put the data in fewer.")
        return in_order([name for name in names if not name.startswith("/")])


def current_commit(repo: HubRepo, attempts: int = ATTEMPTS) -> str:
    """Return the commit that a branch or tag points to, in one request."""
    if repo.revision and re.fullmatch(r"[0-9a-f]{40}", repo.revision):
        return repo.revision
    info = _ask(repo, lambda: HfApi().dataset_info(repo.repo, revision=repo.revision, expand=["sha"]), attempts)
    return str(info.sha)


def _ask[T](repo: HubRepo, request: Callable[[], T], attempts: int = ATTEMPTS) -> T:
    """Make a request, and again after a fault that may pass."""
    attempt = 0
    while True:
        attempt += 1
        try:
            with _impatient():
                return request()
        except (_BusyError, httpx2.TransportError) as error:
            wait = getattr(error, "wait", 0) or attempt
            if attempt == attempts or wait > LONGEST_WAIT_S:
                raise _explained(repo, error) from None
            time.sleep(wait)
        except (_StalledError, OSError, errors.HFValidationError, errors.XetDownloadError) as error:
            raise _explained(repo, error) from None


@contextmanager
def _impatient() -> Iterator[None]:
    """Bound the client's waiting. Left alone it has no time limit, and sleeps for as long as a 429 asks."""
    seconds = float(os.environ.get("CORPUS_AUDIT_HUB_TIMEOUT") or 10)
    # The client has one session, and sensors poll through it from several threads.
    thread = threading.get_ident()
    sent: Counter[tuple[str, str, str | None]] = Counter()

    def limit(request: httpx2.Request) -> None:
        if threading.get_ident() != thread:
            return
        request.extensions["timeout"] = httpx2.Timeout(seconds).as_dict()
        sent[key := (request.method, str(request.url), request.headers.get("Range"))] += 1
        if sent[key] > ATTEMPTS:
            raise _StalledError

    def refuse(response: httpx2.Response) -> None:
        if threading.get_ident() == thread and response.status_code in (408, 429, 500, 502, 503, 504):
            raise _BusyError(response)

    hooks, log = get_session().event_hooks, logging.getLogger("huggingface_hub")
    level = log.level
    with _HOOKS_LOCK:
        hooks["request"], hooks["response"] = [*hooks["request"], limit], [*hooks["response"], refuse]
    log.setLevel(logging.ERROR)
    try:
        with disable_progress_bars():
            yield
    finally:
        log.setLevel(level)
        with _HOOKS_LOCK:
            hooks.update({kind: [hook for hook in hooks[kind] if hook not in (limit, refuse)] for kind in hooks})


def _explained(repo: HubRepo, error: BaseException) -> AuditError:
    match error:
        case errors.LocalEntryNotFoundError() if error.__cause__:
            return _explained(repo, error.__cause__)
        case errors.GatedRepoError():
            problem = f"is gated. Accept its terms on its page, then {_TOKEN}"
        case errors.RevisionNotFoundError():
            problem = "has no such revision. Check the branch, tag or commit after the @"
        case errors.RepositoryNotFoundError():
            problem = f"was not found: it does not exist, or it is private. Check the name, or {_TOKEN}"
        case errors.OfflineModeIsEnabled():
            problem = "is not in the cache, and HF_HUB_OFFLINE is set. Unset it, or name a commit audited before"
        case _BusyError(status=429):
            when = f"in {error.wait} seconds" if error.wait else "later"
            problem = f"was refused by the Hub's rate limit (429). Try again {when}, or {_TOKEN} for a higher limit"
        case _BusyError():
            problem = f"is not available: the Hub answers {error.status}. Try again later"
        case _StalledError() | httpx2.ReadTimeout():
            problem = "timed out: the download stalled. Try again, or allow more seconds in CORPUS_AUDIT_HUB_TIMEOUT"
        case httpx2.TransportError():
            problem = "could not be reached. Check the network connection, the proxy and HF_ENDPOINT"
        case errors.HfHubHTTPError():
            problem = f"was refused: the Hub answers {error.response.status_code}. Check the token's rights"
        case _:
            problem = f"could not be fetched: {error}"
    return AuditError(f"{repo} {problem}.")
