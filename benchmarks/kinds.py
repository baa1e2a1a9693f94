"""Generated rows for each kind of task, with the settings of its contract."""

import random
from collections.abc import Iterator

from generate import LABELS, pairs, rows

TYPES = ["PER", "ORG", "LOC", "DATE"]
KINDS = {
    "labels": {"columns": {"id": "id", "text": "text", "label": "label", "dialect": "dialect"}},
    "spans": {"columns": {"id": "id", "text": "text"}, "spans": {"column": "spans"}},
    "translation": {"columns": {"text": "text", "reference": "reference", "dialect": "dialect"}},
    "tags": {"columns": {"tokens": "tokens", "tags": "tags"}},
    "choices": {"columns": {"text": "text", "choices": "choices", "label": "key"}},
    "preference": {"columns": {"text": "text", "chosen": "chosen", "rejected": "rejected"}},
    "chat": {"columns": {"text": "messages"}},
    "scores": {"columns": {"text": ["text", "other"], "score": "score"}},
    "votes": {"columns": {"text": "text", "label": "label", "votes": "votes"}},
    "raters": {"columns": {"text": "text", "label": "label", "rater": "rater"}},
    "answers": {"columns": {"text": "question"}, "spans": {"column": "answers", "over": "passage"}},
}


def tags_of(size: int, chance: random.Random) -> list[str]:
    """IOB2 tags in which about a fifth of the tokens are in entities, as in CoNLL-2003."""
    tags: list[str] = []
    while len(tags) < size:
        kind = chance.choice(TYPES)
        tags += [f"B-{kind}", *[f"I-{kind}"] * chance.randrange(2)] if chance.random() < 0.14 else ["O"]
    return tags[:size]


def task_rows(kind: str, count: int) -> Iterator[dict[str, object]]:
    if kind == "translation":
        yield from pairs(count)
        return
    chance, other, item = random.Random(0), "no", ""
    for index, row in enumerate(rows(count, faulty=1e-9, longest=30)):
        text, label = row["text"], row["label"]
        words, item = text.split(), item if index % 3 else text
        match kind:
            case "labels":
                yield {name: row[name] for name in ("id", "text", "label", "dialect")}
            case "spans":
                yield {"id": row["id"], "text": text, "spans": row["spans"]}
            case "tags":
                yield {"tokens": words, "tags": tags_of(len(words), chance)}
            case "choices":
                yield {"text": text, "choices": [f"{word} {n}" for n, word in enumerate(words[:4])], "key": index % 4}
            case "preference":
                yield {"text": words[0], "chosen": text, "rejected": other}
            case "chat":
                yield {"messages": [{"role": "user", "content": other}, {"role": "assistant", "content": text}]}
            case "scores":
                yield {"text": text, "other": other, "score": chance.randrange(26) / 5}
            case "votes":
                yield {"text": text, "label": label, "votes": [label, label, chance.choice(LABELS)]}
            case "raters":
                yield {"text": item, "label": label, "rater": f"r{index % 30}"}
            case "answers":
                yield {"question": other, "passage": text, "answers": [{"text": words[0], "start": 0}]}
        other = text
