"""Formats that DuckDB does not read as rows, read as a script would: each function returns the columns."""

from pathlib import Path
from xml.etree.ElementTree import iterparse

import duckdb
import pyarrow as pa


def conll(path: Path) -> pa.Table:
    tokens, tags = [[]], [[]]
    with path.open() as file:
        for line in file:
            if line == "\n":
                tokens.append([])
                tags.append([])
            else:
                token, tag = line.split()
                tokens[-1].append(token)
                tags[-1].append(tag)
    return pa.table({"tokens": tokens[:-1], "tags": tags[:-1]})


def conllu(path: Path) -> pa.Table:
    names = ["tokens", "lemmas", "tags", "xpos", "feats", "heads", "deprels", "deps", "misc"]
    sentences, words, comments = [], [], {}
    with path.open() as file:
        for line in file:
            if line == "\n":
                sentences.append(comments | dict(zip(names, zip(*words, strict=True), strict=True)))
                words, comments = [], {}
            elif line.startswith("#"):
                key, _, value = line[1:].partition("=")
                comments[key.strip()] = value.strip()
            else:
                number, *cells = line[:-1].split("\t")
                if number.isdigit():
                    words.append(cells)
    return pa.Table.from_pylist(sentences)


def token_table(path: Path) -> pa.Table:
    return duckdb.sql(
        f"""
        select sentence, list(tokens order by ordinality) as tokens, list(tags order by ordinality) as tags
        from read_csv('{path}') with ordinality group by sentence order by sentence
        """
    ).to_arrow_table()


def txt(path: Path) -> pa.Table:
    return pa.table({"text": path.read_text().splitlines()})


def tmx(path: Path) -> pa.Table:
    return _units(path, "tu", "tuid", ["tuv[1]/seg", "tuv[2]/seg"])


def xliff(path: Path) -> pa.Table:
    return _units(path, "trans-unit", "id", ["source", "target"])


def _units(path: Path, tag: str, key: str, sides: list[str]) -> pa.Table:
    rows = []
    for _, element in iterparse(path):
        if element.tag == tag:
            source, target = ("".join(element.find(side).itertext()) for side in sides)
            rows.append({"id": element.get(key), "source": source, "target": target})
            element.clear()
    return pa.Table.from_pylist(rows)
