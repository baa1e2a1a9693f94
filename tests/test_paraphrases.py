"""Rows that repeat or leak in meaning. All rows are model-written."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.deliveries import texts

from corpus_audit.text.encoder import Encoder
from corpus_audit.text.neighbours import Points, closest

MEANINGS = [["big", "large"], ["small", "tiny"], ["house", "home"], ["car", "auto"]]


@pytest.fixture
def model(tmp_path):
    """A BERT with no layers, in which synonyms share a vector and other words are at right angles."""
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word for same in MEANINGS for word in same)]
    backend = transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).backend_tokenizer
    backend.post_processor = None
    sizes = {"hidden_size": 8, "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 8}
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes), add_pooling_layer=False)
    with torch.no_grad():
        axes = torch.cat([torch.eye(4), -torch.eye(4)], dim=1)
        bert.embeddings.word_embeddings.weight[5:] = 1000 * axes.repeat_interleave(2, dim=0)
    for part in (transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]"), bert):
        part.save_pretrained(tmp_path / "model")
    return str(tmp_path / "model")


@pytest.mark.parametrize(("columns", "spread"), [(1, 0.3), (2, 0.3), (1, 0.05)])
def test_the_search_finds_every_pair_of_an_exact_one(monkeypatch, columns, spread):
    monkeypatch.setattr("corpus_audit.text.neighbours._POOL_ROWS", 300)
    draw = np.random.default_rng(columns)
    centres = draw.normal(size=(200 if spread > 0.1 else 5, columns, 160))
    vectors = centres[draw.integers(len(centres), size=1200)] + draw.normal(0, spread, (1200, columns, 160))
    vectors = (vectors / np.linalg.norm(vectors, axis=2, keepdims=True)).astype(np.float32)
    scopes = draw.integers(2, size=1200)
    cosines = np.min([vectors[:, n] @ vectors[:, n].T for n in range(columns)], axis=0) * (scopes[:, None] == scopes)
    later, earlier = Points(vectors[700:], scopes[700:]), Points(vectors[:700], scopes[:700])
    searches = [(closest(Points(vectors, scopes), None, 0.92), np.tril(cosines, -1))]
    searches.append((closest(later, earlier, 0.92), cosines[700:, :700]))
    for found, exact in searches:
        rows = np.flatnonzero(exact.max(axis=1) >= 0.92 - 1e-5)
        assert len(rows) > 20 and found.rows.tolist() == rows.tolist()
        assert exact[rows, found.partners] == pytest.approx(exact.max(axis=1)[rows], abs=1e-6)


def test_paraphrases_are_found_beside_copies_and_each_text_is_embedded_once(work, model, monkeypatch):
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, batch: seen.extend(batch) or encode(self, batch))
    files = {
        "train.csv": texts("big house", "small car", "large home", "big house", " "),
        "test.csv": texts("tiny auto", "small car", "small house", "tiny home"),
    }
    audit = work.audit(files, only=["paraphrases"], embeddings={"model": model})
    assert audit.found("paraphrases", "text", "partner_text") == [
        ("large home", "big house"),
        ("tiny auto", "small car"),
        ("small car", "tiny auto"),
        ("tiny home", "small house"),
    ]
    assert [audit.figure("duplicates.semantic", split) for split in ("train", "test")] == [2, 2]
    assert audit.figure("leakage.semantic", "test") == audit.figure("leakage.semantic", "test", "train") == 2
    files["test.csv"] += texts("big big house")
    audit = work.audit(
        files, only=["paraphrases"], embeddings={"model": model}, checks={"paraphrases": {"threshold": 0.96}}
    )
    assert audit.figure("leakage.semantic", "test") == 2, "the new row's cosine is 0.95"
    assert len(seen) == len(set(seen)) == 7


def test_the_renderings_of_one_group_are_no_paraphrases(work, model):
    rows = texts("big house", "large home", "big home", item=["1", "1", "2"])
    settings = {"embeddings": {"model": model}, "columns": {"text": "text", "group": "item"}}
    assert work.audit({"a.csv": rows}, only=["paraphrases"], **settings).found("paraphrases", "text") == ["big home"]


def test_a_model_is_pooled_as_its_settings_say(model):
    Path(model, "pool").mkdir()
    Path(model, "modules.json").write_text(json.dumps([{"path": "pool", "type": "models.Pooling"}]))
    Path(model, "pool/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    first, second, third = Encoder(model, None).encode(["big house", "large car auto", "small house"])
    assert [first @ second, first @ third] == pytest.approx([1, 0], abs=0.01)


def test_a_missing_model_is_an_error_of_its_own_check(work):
    audit = work.audit({"a.csv": texts("big")}, only=["similarity"], embeddings={"model": str(work.folder / "none")})
    assert audit.flagged() == {("paraphrases", "a"): "error"}


@pytest.mark.system
def test_a_multilingual_model_finds_a_paraphrase_and_a_translation(work):
    files = {
        "train.csv": texts("How do I reset my password?", "The museum closes at five.", "أين أقرب محطة قطار؟"),
        "test.csv": texts("How can my password be reset?", "Where is the nearest train station?", "I love green tea."),
    }
    embeddings = {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
    audit = work.audit(files, only=["paraphrases"], embeddings=embeddings)
    assert audit.found("paraphrases", "line", "partner_line") == [(2, 2), (3, 4)]
