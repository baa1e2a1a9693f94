"""How a source is written: a path, or a Hub repo."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from corpus_audit.errors import ContractError

HUB_PREFIX = "hf://datasets/"
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar(\.(gz|bz2|xz|zstd?))?|t(gz|bz2|xz|zst))$", re.IGNORECASE)
_REPO = r"(?P<repo>\w[\w.-]*(?:/\w[\w.-]*)?)"


class HubRepo(NamedTuple):
    repo: str
    revision: str | None

    def __str__(self) -> str:
        return HUB_PREFIX + self.repo + (f"@{self.revision}" if self.revision else "")


def hub_repo(location: str) -> HubRepo | None:
    """Return the repo that an hf:// address or a repo's web address names; None for a path."""
    if not re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", location):
        return None
    address = urlsplit(location)
    hosts = {"huggingface.co", "www.huggingface.co", "hf.co", urlsplit(os.environ.get("HF_ENDPOINT", "")).netloc}
    found = None
    if address.scheme == "hf":
        found = re.fullmatch(rf"{HUB_PREFIX}{_REPO}(?:@(?P<revision>[^\s?#]+?))?/?", location)
    elif address.netloc and address.netloc in hosts:
        page = r"(?:/(?:tree|commit)/(?P<revision>[^/]+)|/viewer(?:/.*)?)?"
        found = re.fullmatch(rf"/datasets/{_REPO}{page}/?", address.path)
    if not found:
        raise ContractError(
            "This address is not that of a Hugging Face data set. Write hf://datasets/OWNER/NAME[@REV], "
            "or download the files and give their folder."
        )
    return HubRepo(found["repo"], unquote(found["revision"]) if found["revision"] else None)


def viewer_config(location: str) -> str | None:
    """Return the config that the address of a repo's data viewer names, as in …/viewer/CONFIG/train."""
    if not hub_repo(location):
        return None
    found = re.fullmatch(rf"/datasets/{_REPO}/viewer/(?P<config>[^/]+)(?:/.*)?", urlsplit(location).path)
    return unquote(found["config"]) if found else None


def short_name(location: str) -> str:
    """Return a delivery's name, with no local path. An archive and its unpacked folder have the same."""
    repo = hub_repo(location)
    return repo.repo if repo else ARCHIVE_SUFFIX.sub("", Path(location).name)


def absolute(location: str, base: Path) -> str:
    """Return the one spelling of a source, which holds from any working directory."""
    return str(hub_repo(location) or (base / Path(location).expanduser()).resolve())
