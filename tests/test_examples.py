"""Each example on a model-written stand-in of its layout. That shows that its claims can be measured."""

import re
import shutil
from pathlib import Path

import pytest
from support.models import save_piece_model

EXAMPLES = Path(__file__).parent.parent / "examples"
WORDS = ["الغرفة", "الخدمة", "الفطور", "المسبح", "الموقع", "السعر"]


def sentence(number, verdict="حلوة"):
    return f"{WORDS[number % 6]} و{WORDS[number // 6 % 6]} كانت {verdict} يوم {number}"


def conversations():
    def turns(*texts):
        return [{"direction": "A", "speaker": "guest", "text": text, "turn_order": n} for n, text in enumerate(texts)]

    return {
        f"{country}/{split}-00000-of-00001.parquet": [
            {
                "conv_id": split,
                "country": country,
                "english_conversation": turns("Hello", f"Is the {split} room free"),
                "dialectal_conversation": turns("أهلا", f"{sentence(number)} wifi"),
            }
        ]
        for number, country in enumerate(["LB", "LY", "MA", "PS", "SD", "SY", "TN"])
        for split in (["test"] if country in ("LY", "SD") else ["train", "dev", "test"])
    }


def cross_dialect():
    names = ("Source dialect", "Source sentence", "Target dialect", "Target sentence")
    rows = [("Saudi", sentence(n), to, sentence(n, "جميلة")) for n in range(3) for to in ("Egyptian", "Lebanese")]
    return {"test.csv": [dict(zip(names, row, strict=True)) for row in rows]}


def error_spans():
    def row(number, *categories):
        spans = [{"text": WORDS[number], "start": 0, "end": len(WORDS[number]) + 1, "category": c} for c in categories]
        cells = {"id": "7", "direction": "ENG_EGY", "source": "It was nice", "model_prediction": sentence(number)}
        return cells | ({"LQM_prediction_tagged_errors": spans} if spans else {})

    train = [row(0, "sociolinguistics"), row(1, "graphetics", "orthography_writing_conventions")]
    return {"train.jsonl": train, "dev.jsonl": [row(2, "sociolinguistics")], "../blind/test.jsonl": [row(3)]}


def hotel_reviews():
    def rows(numbers, dialects):
        return [{"ID": n, "Sentence": f"{sentence(n)} {d}", "dialect": d} for n in numbers for d in dialects]

    train = [
        row | {"Sentiment": ["positive", "negative"][n % 3 % 2]}
        for n, row in enumerate(rows(range(4), ["Egyptian", "Saudi"]))
    ]
    return {"train.csv": train, "test.csv": rows([3, 9], ["Egyptian", "Lebanese"])}


def sentiment_swaps():
    def rows(numbers):
        sides = [("Positive", "good", "bad"), ("Negative", "bad", "good")]
        return [
            {"id": n, "source": f"{was} {sentence(n)}", "source_polarity": label, "target": f"{now} {sentence(n)}"}
            for n in numbers
            for label, was, now in [sides[n % 2]]
        ]

    splits = {"Train": rows(range(24)), "Val": rows(range(22, 28)), "Test": [{"id": 1, "source": sentence(40)}]}
    return {f"SentimentSwapSharedTask{name}.xlsx": own for name, own in splits.items()}


@pytest.mark.parametrize(
    ("name", "files", "measured"),
    [
        ("alexandriax-1", conversations, {"Tunisian training turns": "2", "Syrian references with a Latin word": "50"}),
        ("alexandriax-2", cross_dialect, {"Directed pairs": "2"}),
        ("alexandriax-3", error_spans, {"Training spans whose offsets take in one character too many": "3"}),
        ("dialectsenteval-1", hotel_reviews, {"Egyptian test sentences in train": "1"}),
        ("dialectsenteval-2", sentiment_swaps, {"The scorer on training references": "100"}),
    ],
)
def test_every_claim_of_a_shared_task_is_measured(work, keyword_model, name, files, measured):
    contract = Path(shutil.copytree(EXAMPLES / name, work.folder / name)) / "contract.yaml"
    save_piece_model(list(map(sentence, range(6))), str(work.folder / "spm"))
    offline = {r"hf://\S+_Test": "../blind", "flores200": "../spm.model", r"CAMeL-Lab/.*b0df630": keyword_model}
    for online, local in offline.items():
        contract.write_text(re.sub(online, local, contract.read_text()))
    report = work.audit_target(contract, source=work.write(files())).result.report
    assert report.problems == []
    assert [claim.says for claim in report.claims if claim.measured is None] == []
    assert measured.items() <= {claim.says: claim.measured for claim in report.claims}.items()
    assert any(figure.name == "leaderboard.below" for figure in report.figures)


def test_the_lqm_paper_differs_from_its_tables_only_in_its_correlation(work):
    result = work.audit_target(EXAMPLES / "lqm-paper/contract.yaml").result
    differing = [(claim.published, claim.measured[:5]) for claim in result.report.claims if claim.outcome != "holds"]
    assert (result.verdict, differing, len(result.report.claims)) == ("warn", [("0.289", "0.700")], 41)
    assert "0.289" in result.findings["reason"][0]
