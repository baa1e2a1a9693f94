"""Rows with an earlier near copy, by rensa or datasketch, with their candidates verified."""

import json
import re
import sys
import unicodedata
from pathlib import Path

_KINDS = [unicodedata.category(chr(point)) for point in range(0x10000)]
_FOLDING = {point: " " for point, kind in enumerate(_KINDS) if kind[0] == "P"}
_FOLDING |= {point: None for point, kind in enumerate(_KINDS) if kind == "Cf"}
_FOLDING |= str.maketrans("أإآٱىة", "اااايه", "ـًٌٍَُِّْٰ")


def folded(text: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", text).lower().translate(_FOLDING).split())
    return key or re.sub(r"\s+", " ", unicodedata.normalize("NFC", text)).strip()


def grams(text: str) -> list[str]:
    return [text[at : at + 5] for at in range(max(len(text) - 4, 1))]


def verified(texts: list[str], candidates) -> set[int]:
    def is_near(own: set[str], other: int) -> bool:
        theirs = set(grams(texts[other]))
        return len(own & theirs) / len(own | theirs) >= 0.8

    found = set()
    for row, others in enumerate(candidates):
        if len(others) > 1 and (own := set(grams(texts[row]))) and any(o < row and is_near(own, o) for o in others):
            found.add(row)
    return found


def with_rensa(texts: list[str]) -> set[int]:
    from rensa import RMinHash, RMinHashLSH

    hashes = [
        h
        for at in range(0, len(texts), 1000)
        for h in RMinHash.from_token_sets(list(map(grams, texts[at : at + 1000])), 160, 0)
    ]
    index = RMinHashLSH(0.8, 160, 32)
    index.insert_many(hashes)
    return verified(texts, index.query_all(hashes))


def with_datasketch(texts: list[str]) -> set[int]:
    from datasketch import MinHash, MinHashLSH

    hashes = MinHash.bulk(([gram.encode() for gram in grams(text)] for text in texts), num_perm=128)
    index = MinHashLSH(0.8, 128)
    with index.insertion_session() as session:
        for row, minhash in enumerate(hashes):
            session.insert(row, minhash, check_duplication=False)
    return verified(texts, map(index.query, hashes))


if __name__ == "__main__":
    with Path(sys.argv[1], "all.jsonl").open() as file:
        print(len(with_rensa([folded(json.loads(line)["text"]) for line in file])))
