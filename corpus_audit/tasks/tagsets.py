"""A data set's tagging scheme, and the names of its tags where the rows give them as numbers."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.tag_sequences import OUTSIDE, PLAIN, EntityTags, TagRows, best_scheme, entity_tag, is_known

_SAMPLE_ROWS = 20_000
_WRONG_TAGS = pa.schema({"seq": "int64", "token_no": "int64", "fault": "string"})


class Tagset(NamedTuple):
    """How one data set's tags are read."""

    scheme: str
    names: dict[str, str]
    """The name of each class id."""
    is_nested: bool = False
    """Whether some token has several tags."""
    spellings: dict[str, str] = {}
    """The commonest spelling of each entity type, by the type in lower case."""

    @property
    def has_entities(self) -> bool:
        return self.scheme != PLAIN

    def is_respelt(self, name: str) -> bool:
        """Return whether one of a token's tags has its type in another letter case than the usual one."""
        return any(self.spellings.get(kind.lower(), kind) != kind for kind in _types_in(name))

    def rows(self, lists: pa.Array) -> TagRows:
        """Return lists of tags encoded, with names in the place of class ids."""
        return self.named(TagRows.of(lists))

    def named(self, tags: TagRows) -> TagRows:
        """Return the tags with names in the place of class ids."""
        return tags._replace(names=[self.names.get(name, name) for name in tags.names])


def tagset_of(context: CheckContext, split: Split) -> Tagset:
    """Return the tagset that the first split with tags follows best."""
    return context.memoize(f"tagset {split.name}", lambda: _tagset(context, split))


def _tagset(context: CheckContext, split: Split) -> Tagset:
    for name in [*context.contract.earlier(split.name), split.name]:
        sql = f"select tags from {context.splits[name].view} where not blind and len(tags) > 0 limit {_SAMPLE_ROWS}"
        if len(lists := context.database.sql(sql).to_arrow_table()["tags"].combine_chunks()):
            tags = TagRows.of(lists)
            tagset = Tagset(PLAIN, _class_names(context.contract.tags, tags), any(" " in name for name in tags.names))
            named = tagset.named(tags)
            return tagset._replace(scheme=best_scheme(named), spellings=_spellings(named))
    return Tagset(PLAIN, {})


def _types_in(name: str) -> list[str]:
    return [tag.type for tag in map(entity_tag, name.split()) if tag]


def _spellings(tags: TagRows) -> dict[str, str]:
    counts = Counter[str]()
    for name, count in zip(tags.names, np.bincount(tags.codes, minlength=len(tags.names)).tolist(), strict=True):
        counts.update(dict.fromkeys(_types_in(name), count))
    return {kind.lower(): kind for kind, _ in reversed(counts.most_common())}


def _class_names(listed: list[str], tags: TagRows) -> dict[str, str]:
    """Return the contract's `tags` by their index, if they are whole tags that the rows give, or may give, as ids."""
    are_whole_tags = OUTSIDE in listed and any(map(entity_tag, listed))
    are_ids = all(name.lstrip("-").isdecimal() for name in tags.names)
    if any(name.isdecimal() for name in listed) or not (are_whole_tags or are_ids):
        return {}
    return {str(index): name for index, name in enumerate(listed)}


def wrong_tags(context: CheckContext, split: Split) -> pa.Table:
    """Return the seq of each row with an unknown or forbidden tag, with its first such `token_no` and the `fault`."""
    tagset, found = tagset_of(context, split), [_WRONG_TAGS.empty_table()]
    sql = f"select seq, tags from {split.view} where not blind and len(tags) = len(tokens)"
    for batch in context.batches(sql, split):
        tags = tagset.rows(batch["tags"])
        is_unknown = np.array([not is_known(name, tagset.scheme, context.contract.tags) for name in tags.names], bool)
        faults = {"has an unknown tag": np.flatnonzero(is_unknown[tags.codes])}
        if tagset.has_entities and not context.contract.tags:
            is_respelt = np.array([tagset.is_respelt(name) for name in tags.names], bool)
            faults["has another spelling of a commoner type"] = np.flatnonzero(is_respelt[tags.codes])
        if tagset.has_entities:
            faults |= EntityTags(tags).forbidden(tagset.scheme)
        tokens = np.concatenate(list(faults.values()))
        kinds = np.repeat(np.arange(len(faults)), [len(each) for each in faults.values()])
        order = np.argsort(tokens, kind="stable")
        rows, firsts = np.unique(tags.rows_of(tokens[order]), return_index=True)
        first = order[firsts]
        cells = [batch["seq"].take(rows), tokens[first] - tags.starts[rows] + 1, pa.array(faults).take(kinds[first])]
        found.append(pa.table(cells, schema=_WRONG_TAGS))
    return pa.concat_tables(found)


def tag_counts(context: CheckContext, split: Split) -> Counter[str]:
    """Return the number of entities of each type, or with plain tags the number of tokens with each tag."""
    tagset, counts = tagset_of(context, split), Counter[str]()
    for batch in context.batches(f"select tags from {split.view} where not blind", split):
        tags = tagset.rows(batch["tags"])
        names, codes = tags.names, tags.codes
        if tagset.has_entities:
            entities = EntityTags(tags).entities()
            names, codes = entities.type_names, entities.types
        for name, count in zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True):
            counts[name] += count
    return counts
