"""Edit rows that are put together from several records: a sentence from its tokens, or a row from joined files."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.readers.formats import joined_requests, read_batches
from corpus_audit.readers.joining import with_keys
from corpus_audit.repair.edits import Edit, FileKey, Job


def token_table_job(job: Job) -> Job:
    """The edits of sentences as edits of the rows of their tokens."""
    request = _without(job.request, "join", "sentence_id")
    starts = list(_lines([_without(job.request, "join")]))
    by_start = {edit.line: edit for edit in job.edits}
    edits = [
        replace(by_start[start], record=record, line=line)
        for record, line in enumerate(_lines([request]))
        if (start := starts[bisect_right(starts, line) - 1]) in by_start
    ]
    return Job(request, edits, job.spans)


def joined_jobs(
    files: Mapping[FileKey, Sequence[Request]], edits: Mapping[FileKey, list[Edit]], spans: Spans | None
) -> list[Job]:
    """The jobs of the files that have a `join`, and of those joined to them. A partner goes with its last row."""
    joins = {key: requests for key, requests in files.items() if requests[0].part.join and not requests[0].part.source}
    if not any(key in edits for key in joins):
        return []
    jobs = []
    partners: dict[str, dict[int, tuple[Request, int, list[Edit | None]]]] = defaultdict(dict)
    for key, requests in joins.items():
        own = _without(requests[0], "join")
        by_line = _edits_by_line(requests, edits.get(key, []))
        own_edits, by_join_key = [], defaultdict[str | None, list[Edit | None]](list)
        for _, record, line, join_key in _keyed_records([own], requests[0]):
            by_join_key[join_key].append(by_line.get(line))
            if line in by_line:
                own_edits.append(replace(by_line[line], record=record))
        job = Job(own, own_edits, spans)
        jobs.append(token_table_job(job) if own.part.sentence_id else job)
        for request, record, line, join_key in _keyed_records(joined_requests(requests), requests[0]):
            if join_key is not None and join_key in by_join_key:
                partners[request.name].setdefault(record, (request, line, []))[2].extend(by_join_key[join_key])
    for records in partners.values():
        found = [_partner_edit(record, line, users) for record, (_, line, users) in records.items()]
        jobs.append(Job(next(iter(records.values()))[0], list(filter(None, found)), spans))
    return jobs


def _edits_by_line(requests: Sequence[Request], edits: list[Edit]) -> dict[int, Edit]:
    """One edit for each line of the first file. A line with several partners is several rows, which go all or none."""
    rows_on_line, on_line = Counter(_lines(requests)) if edits else Counter(), defaultdict(list)
    for edit in edits:
        on_line[edit.line].append(edit)
    merged = {}
    for line, some in on_line.items():
        if rows_on_line[line] > 1 and sum(edit.drop for edit in some) < rows_on_line[line]:
            for edit in some:
                if edit.drop or edit.anchors:
                    edit.refuse("its line is joined to several rows")
        if allowed := [edit for edit in some if not edit.refused]:
            merged[line] = _merged(allowed)
    return merged


def _partner_edit(record: int, line: int, users: Sequence[Edit | None]) -> Edit | None:
    """The edit of a record of the joined file, given that of each row that it is joined to."""
    edits = [edit for edit in users if edit]
    if sum(edit.drop for edit in edits) < len(users):
        edits = [edit for edit in edits if edit.masks]
    return replace(_merged(edits), record=record, line=line, anchors=[]) if edits else None


def _merged(edits: Sequence[Edit]) -> Edit:
    """One edit for several that are all drops, or none."""
    first = edits[0]
    for edit in edits[1:]:
        if first.masks and edit.masks:
            first.masks.absorb(edit.masks)
    return replace(first, changes=[change for edit in edits for change in edit.changes])


def _keyed_records(requests: Iterable[Request], joining: Request) -> Iterator[tuple[Request, int, int, str | None]]:
    """The file, number, line and join key of each record of these files."""
    assert joining.part.join
    batches = ((request, batch) for request in requests for batch in read_batches([request]))
    counts: Counter[str] = Counter()
    for request, batch, keys in with_keys(batches, joining.part.join.on):
        for line, key in zip(batch.lines.tolist(), keys.to_pylist(), strict=True):
            yield request, counts[request.name], line, key
            counts[request.name] += 1


def _lines(requests: Sequence[Request]) -> Iterator[int]:
    for batch in read_batches(requests):
        yield from batch.lines.tolist()


def _without(request: Request, *keys: str) -> Request:
    """The request with these keys of its part at their defaults."""
    defaults = {key: type(request.part).model_fields[key].default for key in keys}
    return replace(request, part=request.part.model_copy(update=defaults))
