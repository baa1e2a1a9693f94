import json

import pytest
import sacrebleu
from support.deliveries import texts
from support.models import save_piece_model

import corpus_audit

PAIRS = {"id": "id", "text": "text", "reference": "ref", "dialect": "d"}
TRAIN = texts(
    "the room is very good", "the room is very good", id="12", ref=["one bad room here", "the room is very bad"], d="EG"
)
DEV = texts(
    "the room is  very good",
    "the food was cold and late",
    "we liked the pool a lot",
    id="345",
    ref=["the room is very bad", "the food was hot and early", "we hated the pool a lot"],
    d="GGE",
)
FILES = {"train.csv": TRAIN, "dev.csv": DEV}
REFERENCES = [row["ref"] for row in DEV]


def submitted(work, rows, name="team.csv", **settings):
    work.write({name: rows}, ".")
    return work.audit(FILES, "floors", columns=PAIRS, submissions={"team": {"split": "dev", "files": name}}, **settings)


def test_label_floors_break_ties_by_the_first_seen_and_a_blind_split_has_none(work):
    files = {"train.csv": texts(*"ppqrs", y="baaab"), "dev.csv": texts(*"pqz", y="bab"), "test.csv": texts("t")}
    splits = {"train": "train.csv", "dev": "dev.csv", "test": {"files": "test.csv", "blind": True}}
    found = work.audit(files, "floors", splits=splits, columns={"text": "text", "label": "y"})
    assert [found.figure("lookup.accuracy", "dev", part) for part in ("leaked", "unleaked")] == [100, 0]
    assert found.figure("majority.macro_f1", "dev") == pytest.approx(25)
    assert ("lookup.accuracy", "train", None) not in found.figures
    assert found.checks["floors", "test"].message == "the split is blind, so it has no floors"


def test_text_floors_prefer_the_dialect_and_are_sliced(work):
    found = work.audit(FILES, "floors", columns=PAIRS)
    sources = [row["text"] for row in DEV]
    assert found.figure("lookup.chrf", "dev", "leaked") == 100
    by_dialect = [sacrebleu.corpus_chrf(sources[rows], [REFERENCES[rows]]).score for rows in (slice(2), slice(2, 3))]
    assert found.figure("copy.chrf", "dev", "G") == pytest.approx(by_dialect[0])
    assert found.figure("copy.chrf", "dev", "dialect_mean") == pytest.approx(sum(by_dialect) / 2)
    assert found.figure("reference_to_input.chrf", "dev") == pytest.approx(
        sacrebleu.corpus_chrf(REFERENCES, [sources]).score
    )
    [copy] = found.result.figures.query("name == 'copy.chrf' and split == 'dev' and slice.isna()").itertuples()
    assert copy.low < copy.value < copy.high
    assert copy.signature.startswith("nrefs:1|case:mixed|eff:yes|nc:6|nw:0")


def test_span_floors_and_a_submission_whose_ids_repeat(work):
    def row(output, *spans, source="src"):
        marks = [{"text": text, "start": start, "end": end, "category": kind} for text, start, end, kind in spans]
        return {"id": "1", "text": source, "out": output, "errors": marks}

    dev = [row("cc aa bb", ("aa", 3, 6, "x")), row("dd ee", ("ee", 0, 2, "y"), source="other")]
    work.write({"team.jsonl": [{key: row[key] for key in ("id", "out", "errors")} for row in dev[::-1]]}, ".")
    found = work.audit(
        {"train.jsonl": [row("aa bb", ("aa", 0, 2, "x"))], "dev.jsonl": dev},
        "floors",
        columns={"id": "id", "text": "text", "output": "out"},
        spans={"column": "errors"},
        submissions={"team": {"split": "dev", "files": "team.jsonl"}},
    )
    overlaps = {
        name: found.figure(f"{name}.overlap_f1", "dev") for name in ("whole_output", "sibling", "tight", "team")
    }
    assert overlaps == pytest.approx({"whole_output": 1000 / 18, "sibling": 400 / 7, "tight": 400 / 9, "team": 100})
    assert found.figure("team.overlap_f1.gain", "dev", "sibling") == pytest.approx(100 - 400 / 7)
    assert found.status("floors", "dev") == "pass"


def test_an_empty_prediction_is_scored_and_a_copy_does_not_beat_the_floor(work):
    guesses = [DEV[0]["text"], "", DEV[2]["text"]]
    found = submitted(
        work, [{"id": row["id"] + ".0", "guess": guess} for row, guess in zip(DEV, guesses, strict=True)][::-1]
    )
    assert found.figure("team.bleu", "dev") == pytest.approx(sacrebleu.corpus_bleu(guesses, [REFERENCES]).score)
    assert found.figure("team.bleu.p", "dev", "lookup") == 1
    assert (found.status("floors", "dev"), found.figure("findings", "dev", "floors")) == ("warn", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,ref\n3,a\n4,b\n9,c\n",
            "1 row of the split is missing: dev.csv, line 4 (id 5). 1 row is left over: team.csv",
        ),
        ("id,ref\n3,a\n4,b\n5,c\n5,d\n", "It has 4 rows for the 3 of 'dev', matched on 'id'"),
        ("ref\na\nb\n", "matched in file order"),
        ("id,ref\n3,a\n4,b,c\n5,c\n", "1 line could not be read"),
        ("id,one,two\n3,a,a\n", "has no column 'ref'"),
        ("id,ref\n", "has no rows, and 'dev' has 3"),
    ],
)
def test_a_submission_that_does_not_cover_the_split_is_refused(work, content, message):
    found = submitted(work, content)
    assert message in found.result.problems[0]
    assert (found.verdict, found.status("floors", "dev")) == ("error", "error")
    assert not [key for key in found.figures if key[0].startswith("team.")]
    assert ("copy.bleu", "dev", None) in found.figures


def test_a_changed_submission_is_scored_anew(work):
    assert submitted(work, [{"ref": text} for text in REFERENCES]).figure("team.chrf", "dev") == 100
    assert submitted(work, [{"ref": "ق"}] * 3).figure("team.chrf", "dev") == 0


def test_the_leaderboard(work):
    work.write({"board.csv": "Rank;Team;BLEU;chrF\n1;A;0,99;20\n2;B;0,05;99.5\n3;C;-;10\n"}, ".")
    board = {"table": "board", "split": "dev", "scores": {"BLEU": "bleu", "chrF": "chrf"}, "scored_on": "test"}
    settings = {"columns": PAIRS, "tables": {"board": "board.csv"}}
    assert "Add `scale: 100`" in work.audit(FILES, "floors", leaderboard=board, **settings).result.problems[0]
    found = work.audit(FILES, "floors", leaderboard=board | {"scale": 100}, **settings)
    assert [found.figure("leaderboard.below", "dev", floor) for floor in ("copy.bleu", "copy.chrf")] == [1, 2]
    assert found.found("floors", "value") == ["A", "B", "C"]
    assert "scored on 'test' and the floors on 'dev'" in found.result.report.remarks[0]
    assert "99.50" in found.result.files[0].read_text()


def test_the_order_of_submissions_under_each_metric(work):
    work.write({"wide.csv": "y\n" + "a\n" * 8, "fair.csv": "y\n" + "a\n" * 4 + "b\n" * 4}, ".")
    submissions = {name: {"split": "test", "files": f"{name}.csv"} for name in ("wide", "fair")}
    columns = {"text": "text", "label": "y"}
    found = work.audit(
        {"test.csv": texts(*"abcdefgh", y="aaaaaaab")}, "floors", columns=columns, submissions=submissions
    )
    assert [found.figure(f"rank.{metric}", "test", "wide") for metric in ("accuracy", "macro_f1")] == [1, 2]
    assert "macro_f1 in place of accuracy moves fair from 2 to 1" in found.result.report.remarks[0]


def test_spbleu_with_a_local_model(work):
    lines = [row[column] for row in TRAIN + DEV for column in ("text", "ref")]
    model = save_piece_model(lines, "spm")
    sources, references = ([" ".join(model.encode(row[c], out_type=str)) for row in DEV] for c in ("text", "ref"))
    found = work.audit(FILES, "floors", columns=PAIRS, spbleu="spm.model")
    assert found.figure("copy.spbleu", "dev") == pytest.approx(
        sacrebleu.corpus_bleu(sources, [references], tokenize="none").score
    )
    assert "no SentencePiece model" in work.audit(FILES, "floors", columns=PAIRS, spbleu="spm.vocab").result.problems[0]


def test_copied_references(work):
    rows = texts("a b", "c", "c", "c", "e", ref=["a  b", "x", "x", "y", "x"], d="EEGSG")
    found = work.audit(
        {"a.csv": rows}, "copied_reference", columns={"text": "text", "reference": "ref", "dialect": "d"}
    )
    assert found.found("copied_reference", "line", "partner_line") == [(2, None), (4, 3)]


def test_the_score_command(work):
    contract = work.contract(FILES, columns=PAIRS)
    work.write({"out.txt": "\n".join(REFERENCES) + "\n", "short.txt": "a\n"}, ".")
    done = work.run("score", contract, "out.txt")
    assert (done.returncode, done.stdout.splitlines()[3].split()[:2]) == (0, ["bleu", "100.00"])
    figures = json.loads(work.run("score", contract, "out.txt", "--json").stdout)["figures"]
    assert {"submission.chrf", "submission.chrf.gain", "copy.chrf"} <= {figure["name"] for figure in figures}
    refused = work.run("score", contract, "short.txt")
    assert (refused.returncode, refused.stdout, "2 rows of the split are missing" in refused.stderr) == (2, "", True)
    assert work.store.history("set").deliveries() == []
    with pytest.raises(corpus_audit.AuditError, match="taken by a baseline"):
        work.audit(FILES, columns=PAIRS, submissions={"copy": {"split": "dev", "files": "out.txt"}})
