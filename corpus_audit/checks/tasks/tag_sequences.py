"""Rows of tags that do not fit their tokens or their scheme, and the counts of tokens and entities."""

from collections.abc import Iterator

from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure, ReportTable

_MAX_TYPES, _FEWEST_ROWS_OF_ONE_TAG = 200, 50


@check(
    group=GROUP,
    title="Broken tag sequences",
    problem="with tags that do not fit the tokens or the tagging scheme",
    remedy="Give each token one known tag, and write every entity in the scheme that the rest of the data uses.",
    advice="If a tag is right, add it or its type to `tags` in the contract.",
    scope="with_earlier",
    applies=has_roles("tags"),
    uses=("tags",),
)
def tag_sequences(context: CheckContext, split: Split) -> Query:
    """Each row has as many tags as tokens, every tag is known, and the sequence is valid in the scheme that the first
    split follows best: IOB2, IOB1, BIOES, BILOU, BMES or plain tags. Nested entities are read type by type. A split
    of 50 rows or more whose tokens all have one tag is untagged: that fails if `tags` is given, and else warns.
    """
    from corpus_audit.tasks.tagsets import wrong_tags

    if split.record.blind or not split.has("tags"):
        raise SkipError("the split has no tags")
    context.database.register("wrong_tags", wrong_tags(context, split))
    return query(
        f"""
        select seq, null as value,
               case when tokens is null then 'the tokens are not a list'
                    when tags is null then 'the tags are not a list'
                    else printf('tokens and tags differ in number: %d and %d', len(tokens), len(tags)) end as reason,
               false as warn_only
        from {split.view} where not blind and coalesce(len(tokens) <> len(tags), true)
        union all
        select seq, concat(tokens[token_no], ' ', tags[token_no]), printf('token %d %s', token_no, fault), false
        from wrong_tags join {split.view} using (seq)
        union all
        select seq, tags[1], 'every token of the split has this one tag', $may_be_withheld
        from {split.view} anti join wrong_tags using (seq) where $is_untagged and not blind and len(tokens) = len(tags)
        """,
        is_untagged=_is_untagged(context, split),
        may_be_withheld=not context.contract.tags,
    )


def _is_untagged(context: CheckContext, split: Split) -> bool:
    tags = f"select unnest(tags) as tag from {split.view} where not blind"
    if split.record.rows < _FEWEST_ROWS_OF_ONE_TAG or not (first := context.fetch(f"{tags} limit 1")):
        return False
    return not context.fetch(f"from ({tags}) where tag is distinct from $first limit 1", first=first[0][0])


@measure(group=GROUP, parent_check="tag_sequences", scope="with_earlier", applies=has_roles("tokens"), uses=("tags",))
def token_counts(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the number of tokens, and of entities by type or of tokens by plain tag."""
    from corpus_audit.tasks.tagsets import tag_counts, tagset_of

    [(tokens,)] = context.fetch(f"select coalesce(sum(len(tokens)), 0)::bigint from {split.view}")
    yield Figure(name="tokens", split=split.name, value=tokens)
    if split.record.blind or not split.has("tags"):
        return
    tagset, counts = tagset_of(context, split), tag_counts(context, split)
    name = "entities" if tagset.has_entities else "tokens"
    if tagset.has_entities:
        yield Figure(name=name, split=split.name, value=counts.total(), signature=f"scheme:{tagset.scheme}")
    commonest = counts.most_common(_MAX_TYPES)
    yield from (Figure(name=name, split=split.name, slice=kind, value=count) for kind, count in commonest if kind)
    columns = ["Scheme", "Tokens", "Entity types" if tagset.has_entities else "Different tags"]
    yield ReportTable(
        name="tags", title="Tags", split=split.name, columns=columns, rows=[[tagset.scheme, tokens, len(counts)]]
    )
