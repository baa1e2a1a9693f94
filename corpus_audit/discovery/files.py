"""Which files hold rows, how each is to be read, and which split its name speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.samples import Sample, Sampler
from corpus_audit.readers.json_document import SeveralListsError
from corpus_audit.readers.workbook import sheet_names
from corpus_audit.sources.listing import format_of, is_data, suffix_of
from corpus_audit.sources.split_names import split_in

_PREFERRED = ["parquet", "arrow", "jsonl", "json", "csv", "tsv", "xlsx"]
_SHARD = re.compile(r"([^/]+?)-\d{5}-of-\d{5}[^/]*$")
_LINE_ROLES = {
    "text": ("src", "source", "input", "in", "text", "en", "eng"),
    "reference": ("tgt", "trg", "target", "ref", "reference", "out", "output"),
    "label": ("label", "labels", "lab"),
}
_NOT_LINES = {
    ".md",
    ".py",
    ".sh",
    ".pdf",
    ".png",
    ".jpg",
    ".wav",
    ".mp3",
    ".bin",
    ".npy",
    ".pkl",
    ".pt",
    ".log",
    ".yml",
}


@dataclass(frozen=True, eq=False)
class Unit:
    """One table: a file, a sheet, a list in a JSON document, or a set of line-aligned files."""

    part: Part
    split: str | None
    sample: Sample | None
    """Only the first few of a run of like-named files are sampled."""

    @property
    def name(self) -> str:
        inner = self.part.sheet or self.part.field
        return ", ".join(self.part.patterns) + (f" ({inner})" if inner else "")


def split_of(name: str) -> str | None:
    """By the file's name, else by the nearest folder that names one."""
    *folders, file = name.split("/")
    shard = _SHARD.search(file)
    if shard and shard[1] != "data" and (folders[-1:] == ["data"] or split_in(shard[1])):
        return split_in(shard[1]) if shard[1].isalpha() and split_in(shard[1]) else shard[1]
    return next(filter(None, map(split_in, [file, *reversed(folders)])), None)


def table_files(names: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The files that a reader takes, one format of each; and the other formats, each with the one that was taken."""
    versions: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if is_data(name) and format_of(name):
            path = PurePosixPath(name.lower().removesuffix(".gz"))
            versions["/".join([*(p for p in path.parent.parts if p not in _PREFERRED), path.stem])].append(name)
    best = {
        name: min(same, key=lambda name: (suffix_of(name) == ".txt", _PREFERRED.index(format_of(name) or "")))
        for same in versions.values()
        for name in same
    }
    return [name for name in names if best.get(name) == name], {a: b for a, b in best.items() if a != b}


def units_of(name: str, split: str | None, sampler: Sampler) -> Iterator[Unit]:
    part = Part(files=[name])
    if format_of(name) == "xlsx" and len(sheets := sheet_names(sampler.requests(part)[0])) > 1:
        for sheet in sheets:
            yield _sampled(Part(files=[name], sheet=sheet), split or split_in(sheet), sampler)
        return
    try:
        yield _sampled(part, split, sampler)
    except SeveralListsError as several:
        for field in several.fields:
            yield _sampled(Part(files=[name], field=field), split or split_in(field), sampler)


def line_units(names: Sequence[str], sampler: Sampler) -> Iterator[Unit]:
    """Files of plain lines. Those whose names differ only in a last tag, as train.en and train.ar do, are aligned."""
    sets: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        stem, tag = re.split(r"[._-](?=[^._/-]*$)|$", re.sub(r"(\.txt)?(\.gz)?$", "", name, flags=re.I), maxsplit=1)
        is_tag = not split_in(tag) and (any(tag.lower() in tags for tags in _LINE_ROLES.values()) or f".{tag}" in name)
        if is_tag and tag.isalpha():
            sets[stem][tag.lower()] = name
        else:
            sets[f"{stem}.{tag}".rstrip(".")]["text"] = name
    for stem, tagged in sets.items():
        columns: dict[str, str] = {}
        for role, tags in _LINE_ROLES.items():
            if tag := next((tag for tag in tags if tag in tagged), ""):
                columns[role] = tagged.pop(tag)
        for tag, name in tagged.items():
            columns[next((role for role in ("text", "reference") if role not in columns), tag)] = name
        part = Part(lines=columns)
        yield Unit(part, split_of(stem), sampler.sample(part))


def is_lines(name: str, sampler: Sampler) -> bool:
    """Whether a file is plain lines of text, and not a table."""
    suffix = suffix_of(name)
    if suffix == ".txt":
        lines = sampler.sample(Part(lines={"line": name})).columns.get("line")
        head = lines.filled[:200] if lines else []
        has_header = bool(head) and sum(vocabulary.plain(c) in vocabulary.ALL for c in re.split("[,;|\t]", head[0])) > 1
        return is_data(name) and not has_header and sum("\t" in line for line in head) * 2 <= len(head)
    has_tag = re.fullmatch(r"\.([a-z]{2,3}|\d|source|target|labels?)", suffix) and suffix not in _NOT_LINES
    return bool(has_tag and not is_data(name) and not format_of(name))


def _sampled(part: Part, split: str | None, sampler: Sampler) -> Unit:
    sample = sampler.sample(part)
    if format_of(part.files[0]) in ("csv", "tsv", "xlsx") and _lacks_a_header(sample):
        part = part.model_copy(update={"header": [f"column_{n}" for n in range(1, len(sample.columns) + 1)]})
        sample = sampler.sample(part)
    return Unit(part, split, sample)


def _lacks_a_header(sample: Sample) -> bool:
    """Whether the first row is data: it has no known name, and a cell of it is a sentence or recurs below."""
    columns = sample.columns.values()
    if sum(vocabulary.plain(column.name) in vocabulary.ALL and column.name not in column.cells for column in columns):
        return False
    return any(len(column.name.split()) > 4 or column.name in column.cells for column in columns)
