"""What the name of a file says: whether it may be data, its split, and how it differs from its neighbours."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from corpus_audit.discovery import languages
from corpus_audit.sources.compression import without_compression
from corpus_audit.sources.listing import format_of, is_data, suffix_of
from corpus_audit.sources.split_names import split_in, split_word

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_SHARD = re.compile(r"([^/]+?)-\d{5}-of-\d{5}[^/]*$")
_NOT_DATA = re.compile(
    r"\.(md|rst|tex|bib|cff|pdf|docx?|pptx?|rtf|html?|css|js|ts|py[cx]?|ipynb|sh|bash|bat|perl|pm|rb|r|java|jar|class|"
    r"c|cc|cpp|h|go|scala|lua|sql|log|ya?ml|toml|ini|cfg|conf|lock|jsonnet|png|jpe?g|gif|svg|ico|webp|wav|mp[34]|flac|"
    r"ogg|bin|npy|npz|p|pkl|pickle|pt|pth|h5|ckpt|model|vec|safetensors|onnx|so|dll|exe|ttf|otf|woff2?|db|bak|m2|patch|diff|"
    r"zip|tar|tgz|rar|7z|xml|dtd|\w*~)"
)
_PAPERWORK = re.compile(
    r"(read_?me|licen[cs]e|copying|notice|citation|changelog|changes|contributing|authors|requirements|makefile|"
    r"dockerfile|procfile|manifest|version|cc[-_ ]by|terms)(?![a-z]).*",
    re.IGNORECASE,
)
_BY_PRODUCT_WORDS = {
    *("predictions", "prediction", "pred", "preds", "submission", "submissions", "baseline", "results", "outputs"),
    *("rejects", "discarded", "removed", "excluded", "backup", "deprecated", "dummy", "augmented"),
}
_SIDE_WORDS = {
    *("script", "scripts", "tools", "utils", "docs", "logs", "log", "result", "baselines", "models", "experiments"),
    *("exp", "lexicon", "lexicons", "lex", "stopwords", "vocab", "vocabulary", "mapping", "stats", "statistics"),
    *("metadata", "hyperparameters", "template", "templates", "tests", "guidelines", "leaderboard", "figures"),
    *("example", "examples", "keywords", "hashtags", "notes", "config", "configs", "prompts", "pilot", "dump"),
    *("supplemental", "supplementary", "appendix", "mturk", "notebooks", "evaluators", "checkpoints", "tensorboard"),
}
_CHUNK_WORDS = {"batch", "part", "shard", "chunk", "delivery", "week", "day", "round", "of"}


def is_paperwork(name: str) -> bool:
    """Whether a file is a README, a licence, or what a tool keeps beside the data."""
    if format_of(name) and not is_data(name):
        return True
    is_plain = not format_of(name) or suffix_of(name) == ".txt"
    return is_plain and bool(_PAPERWORK.fullmatch(name.rpartition("/")[2]))


def is_worth_opening(name: str) -> bool:
    """Whether a file is worth opening: it is no script, log, picture, archive or paperwork."""
    return not (is_paperwork(name) or _NOT_DATA.fullmatch(suffix_of(name)))


def splits_by_name(names: Sequence[str]) -> dict[str, str | None]:
    """The split of each file. As in `datasets`, a shard's name comes first, then folders' names, then files'."""
    by_file = {name: split_in(name.rpartition("/")[2]) for name in names}
    by_folder = _splits_of_folders(by_file)
    return {
        name: _shard_split(name) or next(filter(None, map(by_folder.get, _folders_above(name))), None) or by_file[name]
        for name in names
    }


def _folders_above(path: str) -> list[str]:
    """The folders that hold a path, the nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]


def _splits_of_folders(by_file: Mapping[str, str | None]) -> dict[str, str]:
    """The folders that are splits. One that only has the word in its name, as `human_eval` has, is none."""
    within: dict[str, set[str | None]] = defaultdict(set)
    for name, split in by_file.items():
        for folder in _folders_above(name):
            within[folder].add(split)
    named = {folder: split for folder in within if (split := split_in(folder.rpartition("/")[2]))}
    folders_in, files_in = defaultdict[str, set[str | None]](set), defaultdict[str, set[str | None]](set)
    for paths, by_parent in ((named, folders_in), (by_file, files_in)):
        for path, split in paths.items():
            by_parent[path.rpartition("/")[0]].add(split)
    splits = {}
    for folder, split in named.items():
        parent, _, name = folder.rpartition("/")
        # A lone folder called `training_data`, with a file for each split in it, is no split itself.
        holds_splits = len(within[folder] - {None}) > 1
        is_named_plainly = not set(FileName(name).key) - {"data", "files", "split"}
        is_beside_a_split = bool(files_in[parent] - {None, split})
        if len(folders_in[parent]) > 1 or (not holds_splits and (is_named_plainly or is_beside_a_split)):
            splits[folder] = split
    return splits


def _shard_split(name: str) -> str | None:
    shard = _SHARD.search(name)
    if not shard or shard[1] == "data" or not (name.split("/")[-2:-1] == ["data"] or split_in(shard[1])):
        return None
    return (shard[1].isalpha() and split_in(shard[1])) or shard[1]


@dataclass(frozen=True)
class Word:
    """One word or number of a name, and where it stands."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class FileName:
    """A file's path in its source, or the name that line-aligned files share."""

    path: str

    @cached_property
    def stem(self) -> str:
        """The path without its format's extension, and without a shard's number."""
        stem = without_compression(self.path)
        if format_of(stem):
            stem = stem.rpartition(".")[0]
        return re.sub(r"-\d{5}-of-\d{5}[^/]*$", "", stem)

    @cached_property
    def all_words(self) -> list[Word]:
        return [Word(found[0].lower(), *found.span()) for found in _WORD.finditer(self.stem)]

    @cached_property
    def words(self) -> list[Word]:
        """The words of the folders and the file, but for those that name a split."""
        words: list[Word] = []
        follows_a_split = False
        for word in self.all_words:
            if not split_word(word.text) and not (follows_a_split and word.text in ("set", "data")):
                words.append(word)
            follows_a_split = bool(split_word(word.text))
        return words

    @cached_property
    def key(self) -> tuple[str, ...]:
        """What the files of one data set's splits have in common."""
        return tuple(word.text for word in self.words)

    @cached_property
    def folder(self) -> tuple[str, ...]:
        """The folders above the file, with no word for a split in them."""
        folders = ("_".join(FileName(folder).key) for folder in self.path.split("/")[:-1])
        return tuple(filter(None, folders))

    @property
    def is_by_product(self) -> bool:
        """Whether the name is that of predictions, or of rows that were set aside."""
        return bool(_BY_PRODUCT_WORDS.intersection(self.key)) or self.key[-1:] in (("rejected",), ("old",))

    @property
    def is_side_file(self) -> bool:
        """Whether the name is that of a by-product, a word list, figures or the like."""
        return self.is_by_product or bool(_SIDE_WORDS.intersection(self.key))

    @property
    def is_chunk(self) -> bool:
        """Whether the name is that of one of several batches or shards."""
        is_numbered = any(word.isdigit() and word.startswith("0") and len(word) > 1 for word in self.key[-1:])
        return is_numbered or bool(_SHARD.search(self.path) or _CHUNK_WORDS.intersection(self.key))

    @property
    def subtask(self) -> str | None:
        """The letter or number after the last word for a task in the path, as in train-taskB."""
        found = [after for word, after in pairwise(self.key) if word in ("task", "subtask") and len(after) == 1]
        return found[-1] if found else None

    def differing(self, other: FileName) -> set[str]:
        """The words of this name that the other lacks."""
        return set(self.key) - set(other.key)

    def is_sibling_of(self, other: FileName) -> bool:
        """Whether two names are those of two batches, or two dialects or languages, of one data set."""
        if self.is_chunk and other.is_chunk:
            return self.key != other.key or suffix_of(self.path) == suffix_of(other.path)
        sides = (self.differing(other), other.differing(self))
        return all(words and all(map(languages.is_language, words)) for words in sides)
