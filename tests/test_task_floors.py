"""The floors of each kind of task, and submissions against them."""

import json
import random

import pytest
import sacrebleu
from scipy import stats
from seqeval.metrics import f1_score
from support.deliveries import texts

from corpus_audit.contract.task_kinds import TASK_KINDS
from corpus_audit.tasks.kinds import task_of

LABELS = {"text": "text", "label": "y"}
SEVERAL_REFERENCES = {
    "columns": {"text": "text", "reference": "ref"},
    "checks": {"unique_text": {"per": ["reference"]}},
}


def scored(work, files, sent, name="team.jsonl", **settings):
    """Audit the floors, with a submission for the last split."""
    work.write({name: sent}, ".")
    submissions = {"team": {"split": list(files)[-1].partition(".")[0], "files": name}}
    found = work.audit(files, "floors", submissions=submissions, **settings)
    declared = {f"{system}.{m}" for kind in TASK_KINDS for system in kind.baselines for m in kind.metrics}
    assert {figure.name for figure in found.result.report.figures if figure.of == "floor"} <= declared
    return found


def values(found, split, *names):
    return [found.figure(name, split) for name in names]


def test_each_kind_in_the_table_has_its_module():
    assert all(callable(task_of(kind)) for kind in TASK_KINDS)


def test_always_yes_does_not_beat_the_floor(work):
    files = {"dev.csv": texts(*"abc", y=["no", "no", "yes"]), "test.csv": texts(*"defg", y=["yes"] * 3 + ["no"])}
    found = scored(work, files, [{"y": "yes"}] * 4, columns=LABELS)
    assert values(found, "test", "majority.accuracy", "constant.accuracy", "chance.accuracy") == [25, 75, 50]
    assert found.figure("chance.macro_f1", "test") == pytest.approx((2 * 1.5 / 5 + 2 * 0.5 / 3) * 50)
    assert (found.figure("team.accuracy.gain", "test", "constant"), found.status("floors", "test")) == (0, "warn")
    assert (
        "4 rows are none of the data's labels" in scored(work, files, [{"y": 1}] * 4, columns=LABELS).result.problems[0]
    )


@pytest.mark.parametrize("sent", [["B", "a", "", "B"], ["2", "1", "", "2"], ["long one", "x", "", "bb"]])
def test_choices(work, sent):
    options = [["s", "long one"], ["x", "y", "z", "w"], ["p", "qq"], ["aa", "bb"]]
    files = {"test.jsonl": texts(*"pqrs", options=options, y=[2, 1, 2, 1])}
    found = scored(
        work,
        files,
        [{"guess": key, "text": text} for key, text in zip(sent, "pqrs", strict=True)][::-1],
        columns=LABELS | {"choices": "options"},
    )
    names = ("constant.accuracy", "longest.accuracy", "chance.accuracy", "team.accuracy")
    assert values(found, "test", *names) == [50, 100, 43.75, 50]
    assert ("majority.accuracy", "test", None) not in found.figures


def test_preference(work):
    files = {"a.csv": texts(*"pqrs", good=["long", "ab", "a", "b"], bad=["no", "cd", "longer", "longer"])}
    columns = {"text": "text", "chosen": "good", "rejected": "bad"}
    found = scored(work, files, [{"pick": pick} for pick in ("Chosen", "cd", [0.3, -1], "tie")], columns=columns)
    assert values(found, "a", "longest.accuracy", "shortest.accuracy", "team.accuracy") == [37.5, 62.5, 62.5]
    refused = scored(work, files, [{"pick": 1}] * 4, columns=columns)
    assert "4 rows are not `chosen`, `rejected`" in refused.result.problems[0]


def test_tags_beside_a_label(work):
    def rows(*sentences):
        pairs = [[word.split("/") for word in sentence.split()] for sentence in sentences]
        return [{"tokens": [t for t, _ in own], "tags": [t for _, t in own], "y": "k"} for own in pairs]

    train = rows("Nile/B-LOC Bank/O", "Nile/B-ORG Bank/I-ORG", "Bank/I-ORG to/O")
    test = rows("Nile/B-LOC to/O Oran/B-LOC", "Nile/B-ORG Bank/I-ORG")
    gold, guess = [row["tags"] for row in test], [["B-LOC", "O", "O"], ["I-ORG", "I-ORG"]]
    files, columns = {"train.jsonl": train, "test.jsonl": test}, {"tokens": "tokens", "tags": "tags", "label": "y"}
    found = scored(work, files, [{"tags": " ".join(tags)} for tags in guess], columns=columns)
    lookup = [["B-LOC", "O", "O"], ["B-LOC", "I-ORG"]]
    assert values(found, "test", "lookup.entity_f1", "team.entity_f1", "team.token_accuracy") == pytest.approx(
        [100 * f1_score(gold, lookup), 100 * f1_score(gold, guess), 60]
    )
    refused = scored(work, files, [{"tags": ["O"]}, {"tags": guess[1]}], columns=columns)
    assert "1 row is not a list with a tag's name for each token: team.jsonl, line 1" in refused.result.problems[0]


def test_plain_tags_fall_back_on_train_s_commonest(work):
    files = {"train.csv": texts("a b c", tags=["N V N"]), "test.csv": texts("b z z y", tags=["V N N V"])}
    found = work.audit(files, "floors", columns={"tokens": "text", "tags": "tags"})
    assert values(found, "test", "lookup.token_accuracy", "constant.token_accuracy") == [75, 50]
    assert ("lookup.entity_f1", "test", None) not in found.figures


def test_extractive_answers_as_texts_or_as_spans(work):
    passage = "The port opened in 1869."
    answers = [[{"text": "1869", "start": 19}, {"text": "in 1869", "start": 16}], []]
    files = {"dev.jsonl": texts("When?", "Who?", id="ab", passage=[passage] * 2, answers=answers)}
    settings = {"columns": {"id": "id", "text": "text"}, "spans": {"column": "answers", "over": "passage"}}
    found = scored(work, files, json.dumps({"b": "", "a": "opened in 1869"}), "team.json", **settings)
    names = ("nothing.exact_match", "whole_output.token_f1", "team.exact_match", "team.token_f1")
    assert values(found, "dev", *names) == pytest.approx([50, 100 / 3, 50, 90])
    spans = scored(work, files, [{"answers": own} for own in answers], **settings)
    assert spans.figure("team.overlap_f1", "dev") == 100


def test_scores_of_pairs_and_their_leaderboard(work):
    gold, guesses = [5, 3, 3.5, 0], [4, 4, 1, 2]
    files = {"a.csv": texts("A b", "a b c", "a", "a", other=["b a!", "a d", "a b", ""], y=gold)}
    work.write({"board.csv": "team,rho\nlow,-12.5\nhigh,99.9\n"}, ".")
    board = {"tables": {"t": "board.csv"}, "leaderboard": {"table": "t", "split": "a", "scores": {"rho": "spearman"}}}
    columns = {"text": ["text", "other"], "score": "y"}
    found = scored(work, files, [{"y": guess} for guess in guesses], columns=columns, **board)
    assert values(found, "a", "overlap.pearson", "team.spearman") == pytest.approx(
        [stats.pearsonr([1, 0.25, 0.5, 0], gold).statistic, stats.spearmanr(guesses, gold).statistic]
    )
    assert [found.figure("leaderboard.spearman", "a", team) for team in ("low", "high")] == [-0.125, 0.999]


def test_votes_alone_give_the_commonest_label_or_the_mean_score(work):
    columns = {"text": "text", "votes": "votes"}
    files = {"a.jsonl": texts(*"pqr", votes=[["x", "y", "y"], ["y", "x"], ["z", None, "x", "z"]])}
    assert scored(work, files, [{"guess": y} for y in "yyz"], columns=columns).figure("team.accuracy", "a") == 100
    files = {"a.jsonl": texts(*"pqr", votes=[[1, 2], [2.5, 3.5], [4, 5]])}
    found = scored(work, files, [{"guess": y} for y in (1, 2, 3)], columns=columns)
    assert found.figure("team.pearson", "a") == pytest.approx(1)


def test_one_prediction_serves_all_the_raters_of_an_item(work):
    files = {"a.csv": texts(*"ppqq", who="mnmn", y="aaab")}
    found = scored(work, files, texts(*"qp", guess="ba"), columns=LABELS | {"rater": "who"})
    assert found.figure("team.accuracy", "a") == 75


def test_several_references_as_rows_or_as_a_list_are_scored_together(work):
    sources, guesses = ["the inn is by the river", "cheap food here"], ["the inn is near the river", "cheap food"]
    references = [["an inn by the river bank", "food here is cheap"], ["the inn is near a river", None]]
    rows = texts(*sources, sources[0], ref=[*references[0], references[1][0]])
    expected = [sacrebleu.corpus_bleu(each, references).score for each in (sources, guesses)]
    for files, sent in (
        ({"a.csv": rows}, guesses),
        ({"a.csv": rows}, [*guesses, guesses[0]]),
        ({"a.jsonl": texts(*sources, ref=list(map(list, zip(*references, strict=True))))}, guesses),
    ):
        found = scored(work, files, [{"guess": guess} for guess in sent], **SEVERAL_REFERENCES)
        assert values(found, "a", "copy.bleu", "team.bleu") == pytest.approx(expected)
    refused = scored(work, {"a.csv": rows}, [{"guess": guess} for guess in "xyz"], **SEVERAL_REFERENCES)
    assert "1 row is unlike the prediction for an earlier row" in refused.result.problems[0]


def test_rows_with_no_text_are_not_references_of_one_another(work):
    sources, references = ["a quiet room", "", " "], ["a quiet small room", "yes", "the breakfast was cold again"]
    found = work.audit({"a.csv": texts(*sources, ref=references)}, "floors", **SEVERAL_REFERENCES)
    assert found.figure("copy.chrf", "a") == pytest.approx(sacrebleu.corpus_chrf(sources, [references]).score)


def test_a_text_with_thousands_of_references_fits_in_little_memory(work, monkeypatch):
    monkeypatch.setenv("CORPUS_AUDIT_MEMORY", "150MB")
    rows = texts(*["reply 77"] * 6000, ref=[f"reply {number}" for number in range(6000)])
    assert work.audit({"a.csv": rows}, "floors", **SEVERAL_REFERENCES).figure("copy.chrf", "a") == 100


@pytest.mark.parametrize(
    ("language", "source", "reference"),
    [
        ("zh", "我们的房间很干净。", "我们的房间很脏。"),
        ("ja", "この部屋はとてもきれいです。", "この部屋はとても狭いです。"),
    ],
)
def test_chinese_and_japanese_get_sacrebleu_s_tokenizers(work, language, source, reference):
    found = work.audit(
        {"a.csv": texts(source, ref=[reference])}, "floors", columns={"text": "text", "reference": "ref"}
    )
    metric = sacrebleu.BLEU(trg_lang=language)
    [figure] = [each for each in found.result.report.figures if each.name == "copy.bleu"]
    assert figure.value == pytest.approx(metric.corpus_score([source], [[reference]]).score)
    assert figure.signature.startswith(str(metric.get_signature()))


def test_the_probe_shown_one_column_is_a_floor(work):
    chance = random.Random(0)

    def rows(count):
        labels = chance.choices(["never", "surely"], k=count)
        premises = [f"premise {chance.random()}" for _ in labels]
        return texts(*premises, claim=[f"{label} {chance.random()}" for label in labels], y=labels)

    columns, classifiers = LABELS | {"text": ["text", "claim"]}, {"probe": {"model": "char-ngram"}}
    found = work.audit(
        {"train.csv": rows(60), "test.csv": rows(40)}, "floors", columns=columns, classifiers=classifiers
    )
    assert found.figure("only.claim.accuracy", "test") == 100
    assert found.figure("only.text.accuracy", "test") < 75


def test_the_score_command_reads_conll_and_never_takes_the_gold_for_the_guess(work):
    sentences = [[("Huda", "B-PER", "B-PER"), ("left", "O", "O")], [("in", "O", "O"), ("Oran", "B-LOC", "O")]]

    def conll(*cells):
        return "\n\n".join("\n".join(" ".join(line[n] for n in cells) for line in own) for own in sentences) + "\n"

    files, columns = {"test.conll": conll(0, 1)}, {"tokens": "tokens", "tags": "tags"}
    work.write({"out.txt": conll(0, 2)}, ".")
    done = work.run("score", work.contract(files, columns=columns), "out.txt")
    assert ["entity_f1", "66.67"] in [line.split()[:2] for line in done.stdout.splitlines()]
    assert "is not scored" in scored(work, files, conll(0, 1, 2), "both.conll", columns=columns).result.problems[0]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["200", "950", "1,125", "2,501"], [200, 950, 1125, 2501]),
        (["5", "20", "1,000", "7"], [5, 20, 1000, 7]),
        (["1,001", "2,000,000", "3,002", "4,000.5"], [1001, 2e6, 3002, 4000.5]),
        (["5", "1", "3,125", "2,375"], [5, 1, 3.125, 2.375]),
        (["200", "0,500", "1,000", "2,5"], [200, 0.5, 1, 2.5]),
    ],
)
def test_the_column_shows_whether_a_comma_in_a_score_stands_between_thousands(work, cells, numbers):
    for gold, sent in ((cells, numbers), (numbers, cells)):
        files, guesses = {"a.csv": texts(*"pqrs", y=gold)}, [{"y": each} for each in sent]
        found = scored(work, files, guesses, columns={"text": "text", "score": "y"})
        assert found.figure("team.pearson", "a") == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("name", "kind"), [("a.jsonl", int), ("a.jsonl", bool), ("a.csv", float), ("a.parquet", bool)])
def test_two_flags_are_two_classes(work, name, kind):
    flags = [list(map(kind, row)) for row in ([1, 0], [0, 1], [0, 1], [1, 1])]
    files, settings = {name: texts(*"pqrs", y=flags)}, {"columns": LABELS, "labels": ["joy", "fear"]}
    found = scored(work, files, [{"guess": [1, 0]}] * 4, **settings)
    assert values(found, "a", "majority.accuracy", "team.accuracy") == [50, 25]
    found = work.audit(files, "labels", **settings)
    assert found.status("labels", "a") == "pass"
    assert [found.figure("label_rows", "a", label) for label in ("joy", "fear")] == [2, 3]
