import random
from itertools import permutations

import pytest
import sacrebleu
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from corpus_audit.contract.taxonomy import load_taxonomy

COLUMNS = {"id": "id", "text": "source", "output": "target", "system": "system", "rater": "rater"}
INLINE = {"layout": "inline", "taxonomy": "mqm"}


def rated(work, *lines, spans=INLINE, columns=COLUMNS, only="spans,ratings"):
    header = "id|system|rater|target|category|severity|source|d|ref"
    filled = [line + "|" + "|".join(["src", "", ""][line.count("|") - 5 :]) for line in lines]
    text = "\n".join([header, *(line.removesuffix("|") if line.count("|") > 8 else line for line in filled)])
    return work.audit({"a.tsv": text.replace("|", "\t") + "\n"}, only, columns=columns, spans=spans)


def test_the_lqm_taxonomy_has_its_41_leaves_and_its_spellings():
    taxonomy = load_taxonomy("lqm")
    leaves = [name for name in taxonomy.names() if not any(other.startswith(f"{name}/") for other in taxonomy.names())]
    assert [sum(leaf.startswith(level) for leaf in leaves) for level in ("soc", "pra", "sem", "mor", "ort", "gra")] == [
        3,
        5,
        20,
        4,
        8,
        1,
    ]
    assert taxonomy.branch("orthography_writing_conventions") == ("orthography",)
    assert taxonomy.branch("Pragmatic > MWEs/Proverbs")[::2] == ("pragmatics", "idioms and proverbs")
    assert taxonomy.branch("Named Entity") == ("semantics", "lexical semantics", "named entity")
    assert taxonomy.branch("pragmatics/named entity") is None


def test_inline_lines_merge_and_weigh_as_wmt_does(work):
    found = rated(
        work,
        "1|s|r|a <v>b</v> c <v>d</v>|Accuracy/Mistranslation|Major",
        "2|s|r|wrong text|Found|HOTW-test",
        "1|s|r|a b c d<v></v>|fluency/punctuation|MINOR",
        "1|s|r|a b c d|Accuracy/Omission|Minor|<v>src</v>",
        "2|s|r|e f|No-error|No-error",
        "3|s|r|<v>g</v>|Non-translation!|Major",
        "3|s|r|g<v> </v>|Fluency/Punctuation|Neutral",
    )
    assert (found.verdict, found.figure("rows", "a"), found.figure("errors", "a")) == ("pass", 3, 5)
    assert found.figure("mqm_penalty", "a", "s") == pytest.approx((6.1 + 0 + 25) / 3)
    assert found.figure("error_share.accuracy", "a") == 40
    assert found.figure("lqm_micro", "a") == 0
    assert "no translation has two raters" in [absent.reason for absent in found.result.report.absent]


def test_bad_lines_are_findings_with_their_lines_and_keep_their_weight(work):
    found = rated(
        work,
        "1|s|r1|<v>a</v> b|Style/Awkward|Minor",
        "1|s|r1|a <v>b|Style/Awkward|Major",
        "1|s|r1|a <v>b</v>|Style/Awkwrd|Minor",
        "1|s|r2|a <v>b</v>|Style|Huge",
        "1|s|r3|a <v>B</v>|Style|Minor",
    )
    assert found.found("span_offsets", "line", "reason") == [(3, "the <v> and </v> marks are unbalanced")]
    assert found.found("span_categories", "line", "value", "suggestion") == [
        (4, "Style/Awkwrd", "style/awkward"),
        (5, "Huge", None),
    ]
    assert found.found("rater_copies", "line", "partner_line") == [(6, 2)]
    assert found.figure("mqm_penalty", "a") == pytest.approx((7 + 0 + 1) / 3)
    assert found.figure("agreement.char_f1", "a") == pytest.approx(200 / 3)


def test_empty_outputs_and_one_class_give_reasons(work):
    found = rated(
        work,
        *(f"{n}|s|{r}|{text}|Other|Minor" for n, text in enumerate(["", "<v>a</v>"]) for r in "xy"),
        "9|e|x||Other|Minor",
    )
    absent = {(each.name, each.slice) for each in found.result.report.absent}
    assert {("lqm_score", "e"), ("agreement.category_kappa", None), ("agreement.alpha", None)} <= absent
    assert (found.figure("mqm_penalty", "a", "e"), found.figure("agreement.exact_f1", "a")) == (1, 100)
    assert found.result.figures["value"].notna().all()


def test_an_own_taxonomy_and_weights(work):
    work.write({"own.yaml": "weights: {low: 2, high: 4}\ncategories:\n  tone | نبرة: [rude]\n  facts:\n"}, ".")
    lines = ("1|s|r|<v>a</v> b c d e f g h i j|نبرة/Rude|low", "1|s|r|a b c d e f g h i <v>j</v>|facts|high")
    found = rated(work, *lines, spans={"layout": "inline", "taxonomy": "own.yaml", "weights": {"tone": {"low": 3}}})
    assert (found.verdict, found.figure("lqm_score", "a"), found.figure("errors.tone/rude", "a")) == ("pass", 30, 1)
    work.write({"own.yaml": "categories: [facts]"}, ".")
    assert rated(work, *lines, spans={"layout": "inline", "taxonomy": "own.yaml"}).found("span_categories", "line") == [
        2
    ]


def test_figures_equal_the_usual_tools(work):
    chance, lines, rows = random.Random(0), [], []
    for segment in range(30):
        for number, system in enumerate("ABCD"):
            words = [f"w{n}" for n in range(8 + segment)]
            output = [word if chance.random() > 0.1 * number else "x" for word in words]
            row = {"system": system, "d": "EG"[segment % 2], "output": " ".join(output), "ref": " ".join(words)}
            row["errors"] = [
                (chance.choice(["semantics", "pragmatics"]), chance.choice(["minor", "major"][: 1 + bool(number)]))
                for _ in "pq"
            ]
            row["weights"] = [{"minor": 1, "major": 5}[severity] for _, severity in row["errors"]]
            row["score"] = max(0, 100 - 50 * sum(row["weights"]) / len(words))
            rows.append(row)
            marked = f"<v>{output[0]}</v> {' '.join(output[1:])}"
            lines += [
                f"{segment}|{system}|{r}|{marked}|{'|'.join(e)}|src|{row['d']}|{row['ref']}"
                for r, e in zip("pq", row["errors"], strict=True)
            ]
    found = rated(
        work,
        *lines,
        spans={"layout": "inline", "taxonomy": "lqm"},
        columns=COLUMNS | {"dialect": "d", "reference": "ref"},
    )

    def micro(own):
        return 100 - 50 * sum(sum(row["weights"]) for row in own) / sum(len(row["ref"].split()) for row in own)

    by_system = [[row for row in rows if row["system"] == system] for system in "ABCD"]
    values = [weight for row in rows for weight in row["weights"]]
    within = sum(2 * (one - other) ** 2 for one, other in (row["weights"] for row in rows)) / len(values)
    between = sum((one - other) ** 2 for one, other in permutations(values, 2)) / (len(values) * (len(values) - 1))
    cut, categories = (
        found.figure("length_limit", "a", "short"),
        [[error[0] for error in row["errors"]] for row in rows],
    )
    short, long = (
        [micro([r for r in own if low < len(r["ref"].split()) <= high]) for own in by_system]
        for low, high in ((0, cut), (found.figure("length_limit", "a", "medium"), 99))
    )
    expected = {
        ("lqm_score", "B | G"): sum(row["score"] for row in by_system[1] if row["d"] == "G") / 15,
        ("lqm_micro", "C"): micro(by_system[2]),
        ("lqm_micro.short", "D"): short[3],
        ("rank_stability.short_long", None): stats.spearmanr(short, long).statistic,
        ("system_share", "A | E"): 25,
        ("agreement.alpha", None): 1 - within / between,
        ("agreement.category_kappa", None): cohen_kappa_score(*zip(*categories, strict=True)),
        ("agreement.category_f1", None): 100 * sum(one == other for one, other in categories) / len(rows),
        ("rater.weight_gap", "p"): sum(one - other for one, other in (row["weights"] for row in rows)) / len(rows),
        ("pearson.bleu", "segment"): stats.pearsonr(
            [row["score"] for row in rows], [sacrebleu.sentence_bleu(row["output"], [row["ref"]]).score for row in rows]
        ).statistic,
        ("pearson.chrf", "system"): stats.pearsonr(
            [sum(row["score"] for row in own) for own in by_system],
            [sacrebleu.corpus_chrf([r["output"] for r in own], [[r["ref"] for r in own]]).score for own in by_system],
        ).statistic,
    }
    assert {key: found.figure(key[0], "a", key[1]) for key in expected} == pytest.approx(expected)
    page = found.result.files[0].read_text()
    assert all(heading in page for heading in ("LQM score in", "Errors by category", "Agreement between raters"))
