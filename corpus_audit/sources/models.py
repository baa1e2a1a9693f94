"""Pin a pretrained model: a commit on the Hub, or the hash of a local folder."""

import json
import logging
from pathlib import Path

from corpus_audit.contract.classifiers import NO_LABEL, Classifier, decides_each_label
from corpus_audit.contract.content import Embeddings
from corpus_audit.sources.folder import tree_stamp
from corpus_audit.sources.hashing import pin_file
from corpus_audit.sources.listing import is_litter
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault, Model


def pin_model(classifier: Classifier | Embeddings, store: Store) -> Model:
    """The model's commit and labels, from its settings alone. One that is not there is a fault of its own checks."""
    folder = Path(classifier.model)
    try:
        if folder.is_absolute():
            config, stamp = folder / "config.json", tree_stamp(folder)
            files = sorted(path for path in folder.iterdir() if path.is_file() and not is_litter(path.name))
            # The settings in a subfolder, such as 1_Pooling, change what a sentence encoder gives.
            files += sorted(folder.glob("*/config.json"))
            names = [path.relative_to(folder).as_posix() for path in files]
            commit = digest([(name, pin_file(folder / name, name, store).sha256) for name in names])
        else:
            config, stamp = _hub_config(classifier), ""
            commit = config.parent.name
        settings = json.loads(config.read_bytes())
        labels = settings.get("id2label") or {n: f"LABEL_{n}" for n in range(settings.get("num_labels", 2))}
        labels = list(map(str, labels.values()))
        if decides_each_label(settings.get("problem_type"), len(labels)):
            labels.append(NO_LABEL)
        return Model(name=classifier.model, commit=commit, stamp=stamp, labels=labels)
    except Exception as error:  # The Hub client raises its own errors, its HTTP library's and the system's.
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        remedy = "Give a Hub id, or a folder that holds config.json, and check the network and HF_TOKEN."
        message = f"the model {classifier.model} cannot be loaded: {cause}. {remedy}"
        return Model(name=classifier.model, fault=Fault(kind="error", message=message))


def _hub_config(classifier: Classifier | Embeddings) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    with disable_progress_bars():
        return Path(hf_hub_download(classifier.model, "config.json", revision=classifier.revision))
