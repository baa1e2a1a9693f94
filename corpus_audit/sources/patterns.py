"""Which files a part of a split names, and which of them are read together."""

import glob
from collections.abc import Mapping, Sequence

from corpus_audit.contract.parts import PLACEHOLDER, Files, Part
from corpus_audit.errors import ContractError, UnreadableError, listed
from corpus_audit.sources.listing import Listing, is_data, matching, placeholder_values, refuse_other_archives
from corpus_audit.store.records import PinnedFile, SourceSnapshot

Pinned = list[tuple[str, PinnedFile]]


def files_of(split: str, part: Files, source: Listing | SourceSnapshot) -> list[str]:
    """Return the files of a part, in order. For `lines` that is one for each column, set after set."""
    if not part.lines:
        return list(dict.fromkeys(name for pattern in part.patterns for name in _matches(split, pattern, source)))
    values = [
        placeholder_values(pattern, name)
        for pattern in part.patterns
        if PLACEHOLDER.search(pattern)
        for name in _matches(split, pattern, source)
    ]
    most = max(map(len, values), default=0)
    found = []
    for chosen in dict.fromkeys(tuple(sorted(each.items())) for each in values or [{}] if len(each) == most):
        for pattern in part.patterns:
            matches = _matches(split, _filled_in(pattern, dict(chosen)), source)
            if len(matches) > 1:
                raise ContractError(
                    f"Split '{split}': '{pattern}' matches {listed(matches)}. `lines` takes one file each."
                )
            found += matches
    return found


def file_groups(part: Part, pinned: Pinned) -> list[tuple[Part, Pinned]]:
    """Return the files that are read together: one file with those joined to it, or a set of line-aligned files.

    Each group has its own copy of the part, whose `set` holds the values of the `{name}`s in its pattern.
    """
    if part.lines:
        groups = [pinned[start : start + len(part.lines)] for start in range(0, len(pinned), len(part.lines))]
        return [(_with_values(part, list(zip(part.patterns, group, strict=True))), group) for group in groups]
    joinable = _fitting(part.join.files, pinned) if part.join else []
    own = [file for file in pinned if file not in joinable]
    if joinable and not own:
        raise ContractError(f"`join` and `files` both name {listed(name for name, _ in pinned)}. Join another file.")
    found = []
    for file in own:
        settings = _with_values(part, [(pattern, file) for pattern in reversed(part.files)])
        patterns = [_filled_in(pattern, settings.set) for pattern in part.join.files] if part.join else []
        found.append((settings, [file, *_fitting(patterns, joinable)]))
    return found


def _matches(split: str, pattern: str, source: Listing | SourceSnapshot) -> list[str]:
    matches = matching(pattern, source.names, source.top)
    if not matches:
        refuse_other_archives(source.names)
        there = [name for name in source.names if is_data(name)] or source.names
        raise UnreadableError(
            f"Split '{split}': no file matches '{pattern}'. The files there are: {listed(there)}. Deliver the file.",
            advice="If it has another name, correct the contract's `splits`.",
        )
    return [name for name in matches if is_data(name)] or matches


def _fitting(patterns: Sequence[str], files: Pinned) -> Pinned:
    """Return those of the pinned files that the patterns name. A pattern may start with a zip's top folder."""
    names = [name for name, _ in files]
    found = {
        name for pattern in patterns for name in matching(pattern, names) or matching(pattern.partition("/")[2], names)
    }
    return [file for file in files if file[0] in found]


def _filled_in(pattern: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: glob.escape(values.get(found[1], found[0])), pattern)


def _with_values(part: Part, files: Sequence[tuple[str, tuple[str, PinnedFile]]]) -> Part:
    values: dict[str, str] = {}
    for pattern, (name, file) in files:
        # The owner's own files have absolute patterns, and names with no folder.
        values |= placeholder_values(pattern, name) or placeholder_values(pattern, file.path)
    return part.model_copy(update={"set": values | part.set}) if values else part
