"""Make the paths in a contract absolute, so that it means the same from any working directory."""

import glob
from pathlib import Path
from typing import Any

from corpus_audit.contract.classifiers import Classifier
from corpus_audit.contract.content import Embeddings
from corpus_audit.contract.locations import absolute
from corpus_audit.contract.parts import Files
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.scoring import FLORES
from corpus_audit.contract.taxonomy import BUILT_IN


def with_absolute_paths(contract: Contract, base: Path) -> Contract:
    """Return the contract with each relative path resolved against the folder `base`."""
    splits = {
        name: [part.model_copy(update={"source": part.source and absolute(part.source, base)}) for part in parts]
        for name, parts in contract.splits.items()
    }
    changed: dict[str, Any] = {"source": contract.source and absolute(contract.source, base), "splits": splits}
    if contract.watch and contract.watch.inbox:
        changed["watch"] = contract.watch.model_copy(update={"inbox": absolute(contract.watch.inbox, base)})
    for key in ("submissions", "tables"):
        if attached := getattr(contract, key):
            changed[key] = {name: _under(files, base) for name, files in attached.items()}
    if names := contract.pretrained():
        changed["classifiers"] = contract.classifiers | {n: _with_model(contract.classifiers[n], base) for n in names}
    if contract.embeddings:
        changed["embeddings"] = _with_model(contract.embeddings, base)
    for key in ("glossary", "waivers"):
        if name := getattr(contract, key):
            changed[key] = absolute(name, base)
    if contract.review:
        sheets = _under(Files(files=contract.review.sheets), base).files
        changed["review"] = contract.review.model_copy(update={"sheets": sheets})
    if contract.benchmarks:
        changed["benchmarks"] = {
            name: benchmark.model_copy(update={"source": absolute(benchmark.source, base)})
            for name, benchmark in contract.benchmarks.items()
        }
    if contract.spans and (taxonomy := contract.spans.taxonomy):
        taxonomy = taxonomy.lower() if taxonomy.lower() in BUILT_IN else absolute(taxonomy, base)
        changed["spans"] = contract.spans.model_copy(update={"taxonomy": taxonomy})
    if contract.spbleu not in (None, FLORES):
        changed["spbleu"] = absolute(str(contract.spbleu), base)
    return contract.model_copy(update=changed)


def _with_model[WithModel: (Classifier, Embeddings)](section: WithModel, base: Path) -> WithModel:
    """Return the section with an absolute path if its model is a local folder. A Hub id stays as it is."""
    if section.model.startswith((".", "/", "~")) or (base / section.model).is_dir():
        return section.model_copy(update={"model": absolute(section.model, base)})
    return section


def _under(files: Files, base: Path) -> Files:
    """Return the files with absolute names. In a glob, the base is escaped so that it matches only itself."""

    def path(name: str) -> str:
        exact = base.resolve() / Path(name).expanduser()
        return str(exact if exact.exists() else glob.escape(str(base.resolve())) / Path(name).expanduser())

    lines = {column: path(name) for column, name in files.lines.items()}
    return files.model_copy(update={"files": list(map(path, files.files)), "lines": lines})
