"""Rows that hold a list of records, such as a document's sentence pairs or an instruction's examples."""

from collections.abc import Iterator, Sequence

from corpus_audit.discovery.columns import EXAMINED, Column
from corpus_audit.discovery.inputs import named_text
from corpus_audit.discovery.proposals import Evidence, Proposal, Recogniser, Weight
from corpus_audit.discovery.samples import Sample

_PASSAGE_WORDS = 20
_FLAT_ROLES = {"text", "reference", "label", "score", "choices", "chosen", "rejected"}


def recognise(evidence: Evidence, recognisers: Sequence[Recogniser]) -> Iterator[Proposal]:
    """Yields what the other recognisers find by name in a list's records, with a row for each record."""
    passages = [column.name for column in evidence.others if column.has_words and column.words >= _PASSAGE_WORDS]
    for column in evidence.others:
        if not (column.items and all(isinstance(item, dict) for item in column.items)):
            continue
        rows = evidence.sample.head(EXAMINED).unnested([column.name])
        paths = {field.name.rpartition(".")[2]: field for field in rows.fields(rows.columns[column.name])}
        records = Sample({key: Column(key, field.cells) for key, field in paths.items()})
        inner = Evidence(records, named_text(records), {})
        for proposal in (proposal for recognise in recognisers for proposal in recognise(inner)):
            if proposal.weight == Weight.GUESSED or not proposal.roles.keys() <= _FLAT_ROLES:
                continue
            found = {"text": inner.text} | proposal.roles
            roles = {role: [f"{column.name}.{key}" for key in keys] for role, keys in found.items()}
            roles["text"] = (evidence.text or passages) + roles["text"]
            note = f"Each record in '{column.name}' is a row."
            excludes = () if evidence.text else ("label", "score")
            yield Proposal(Weight.EVIDENT, roles, unnest=[column.name], excludes=excludes, note=note)
