"""Small tables of each kind, and the contract that is inferred for them. All rows are model-written."""

from corpus_audit import api
from corpus_audit.discovery.writing import contract_yaml


def sentences(tag, count=4):
    return [f"{tag} sentence number {n} here" for n in range(count)]


def arabic(tag, count=4):
    return [f"هذه جملة {tag} رقم {n} هنا" for n in range(count)]


def rows(**columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def labelled(tag, count=4, **columns):
    return rows(text=sentences(tag, count), label=["pos", "neg"] * (count // 2), **columns)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def chat(question, answer):
    turns = [("system", "You are helpful."), ("user", question), ("assistant", answer)]
    return [{"role": role, "content": content} for role, content in turns]


def infer(work, files, under="data", **options):
    """The inferred contract, which must read back the same once `init` has written it."""
    contract = api.resolve(work.write(files, under), work.store, **options)
    (work.folder / "written.yaml").write_text(contract_yaml(contract, work.folder))
    written = api.resolve(work.folder / "written.yaml", work.store)
    assert written.model_dump(exclude={"notes"}) == contract.model_dump(exclude={"notes"})
    return contract


def files_by_split(contract):
    return {name: [file for part in parts for file in part.patterns] for name, parts in contract.splits.items()}


def settings_of(contract):
    return contract.model_dump(exclude_defaults=True).get("checks", {})
