"""Put files of plain lines side by side, where their names make them the columns of one table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import languages
from corpus_audit.discovery.file_names import FileName
from corpus_audit.discovery.recognisers.tagging import holds_tags
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.tables import Table
from corpus_audit.sources.split_names import split_word

_ROLE_WORDS = {
    "reference": (
        *("tgt", "trg", "target", "targets", "ref", "refs", "reference", "references", "out", "output", "dst"),
        *("simp", "simple", "summary", "cor", "corrected", "answers"),
    ),
    "label": ("label", "labels", "lab", "intent", "intents"),
    "tags": ("tags", "slots"),
    "score": ("score", "scores"),
    "id": ("id", "ids"),
    "text": (
        *("src", "source", "sources", "orig", "original", "input", "in", "text", "texts", "sentences", "words"),
        *("complex", "tweets", "questions"),
    ),
}
_ROLE_OF = {word: role for role, words in _ROLE_WORDS.items() for word in words}
_NO_LANGUAGES = ("tok", "bpe", "lc", "tc", "raw", "pos", "neg", "neu", "lst", "dat")
_CODE_AFTER_SIDE = re.compile(r"(?<![a-z])(?:src|ref)[-\d]*[._]([a-z]{2,3})(?:[-_][A-Z]\w{1,3})?$")


@dataclass(frozen=True)
class _Side:
    """A file of lines, and what the end of its name says of it."""

    table: Table
    stem: str
    role: str | None
    language: str | None

    @property
    def file(self) -> str:
        return self.table.part.files[0]


def aligned(tables: Sequence[Table], sampler: Sampler) -> list[Table]:
    """The tables, with those that are sides of one text, such as train.en and train.ar, made into one."""
    found, by_stem = [], defaultdict[tuple[str, str | None], list[_Side]](list)
    for table in tables:
        side = _side_of(table) if table.part.format == "txt" and table.is_opened else None
        if side and (side.role or side.language):
            by_stem[side.stem, table.split].append(side)
        else:
            found.append(table)
    # A file that is called just `label` goes with the only other sides in its folder.
    for bare, split in [key for key in by_stem if key[0].endswith("/") or not key[0]]:
        beside = [key for key in by_stem if key[1] == split and key[0] != bare and _folder(key[0]) == bare]
        if len(beside) == 1:
            by_stem[beside[0]] += by_stem.pop((bare, split))
    for sides in by_stem.values():
        found += _tables_of(sides, sampler)
    return found


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _side_of(table: Table) -> _Side:
    name, role, language = table.name, None, None
    start_of_file = len(_folder(name.stem))
    kept = list(name.stem)
    words = [word for word in name.words if word.start >= start_of_file]
    for index in reversed(range(len(words))):
        word = words[index]
        if word.text in _ROLE_OF and not role:
            role = _ROLE_OF[word.text]
            # The number in ref0 or simp.3 tells several references apart.
            if role == "reference" and (number := next((w for w in words[index + 1 :][:1] if w.text.isdigit()), None)):
                kept[number.start : number.end] = "\0" * len(number.text)
        elif languages.is_language(word.text) and not language:
            language = word.text
        elif word.text not in ("latn", "arab", "cyrl"):
            continue
        kept[word.start : word.end] = "\0" * (word.end - word.start)
    # After the word for its side, a name has the code of its language, known or not, and perhaps a script or region.
    code = _CODE_AFTER_SIDE.search(name.stem)
    if not (code or role or language):
        code = re.search(r"\.([a-z]{2,3})$", name.stem)
    if code and code[1] not in _NO_LANGUAGES and not split_word(code[1]):
        language = code[1]
        kept[code.start(1) :] = "\0" * len(kept[code.start(1) :])
    if role == "reference" and any(map(holds_tags, table.peek.columns.values())):
        role = "tags"
    stem = re.sub(r"[._ -]*\0[\0._ -]*", ".", "".join(kept)).rstrip(".")
    return _Side(table, stem, role, language)


def _tables_of(sides: list[_Side], sampler: Sampler) -> Iterator[Table]:
    """One table for each Arabic variety that the text is translated into, or else for one other language."""
    text = _text_of(sides)
    others = [side for side in sides if side is not text]
    if not (text and others) or not _are_parallel(text, others, sampler):
        yield from (side.table for side in sides)
        return
    references = [side for side in others if side.role in ("reference", None)]
    by_language: dict[str | None, list[_Side]] = defaultdict(list)
    for side in references:
        by_language[side.language].append(side)
    chosen: list[str | None] = [language for language in by_language if language and languages.is_arabic(language)]
    for language in chosen or [next(iter(by_language), None)]:
        columns = {"text": text.file}
        for index, side in enumerate(by_language[language]):
            columns[f"reference_{index + 1}" if index else "reference"] = side.file
        for side in others:
            if side.role and side not in references:
                columns.setdefault(side.role, side.file)
        part = Part(lines=columns)
        name = f"{text.stem}.{language}" if len(chosen) > 1 else text.stem
        yield Table(FileName(name), part, text.table.split, sampler.peek(part))


def _text_of(sides: list[_Side]) -> _Side | None:
    """The side that is named as the source; else the first of a pair such as de-en; else English or Standard Arabic."""
    if named := [side for side in sides if side.role == "text"]:
        return named[0] if len({side.language for side in named}) == 1 else None
    pair = re.search(r"(?<![a-z])([a-z]{2,3})[-_2]([a-z]{2,3})(?![a-z])", sides[0].stem.lower())

    def rank(side: _Side) -> tuple[bool, bool, bool, bool]:
        language = side.language or ""
        is_first_of_pair = bool(pair and pair[1] == language)
        is_english = language in languages.ENGLISH
        is_foreign = languages.is_language(language) and not languages.is_arabic(language)
        return is_first_of_pair, is_english, is_foreign, not languages.is_dialect(language)

    return max((side for side in sides if side.role is None), key=rank, default=None)


def _are_parallel(text: _Side, others: list[_Side], sampler: Sampler) -> bool:
    """Whether the files are sides of one text. Those named only for dialects are, if they have as many lines."""
    language = text.language or ""
    is_a_source = languages.is_language(language) and not languages.is_dialect(language)
    if is_a_source or any(side.role for side in [text, *others]):
        return True
    has_two = len(others) == 1
    return has_two and sampler.sample(text.table.part).rows == sampler.sample(others[0].table.part).rows
