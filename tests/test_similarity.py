import csv
import random

import pytest
from support.deliveries import texts

LETTERS = "ابتثجحخدذرزسشصضطظعغفقكلمنهوي"


def sentences(count, seed=0, words=12):
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices(LETTERS, k=chance.randint(2, 6))) for _ in range(400)]
    return [" ".join(chance.choices(vocabulary, k=chance.randint(1, words))) for _ in range(count)]


def jaccard(one, other):
    left, right = ({text[at : at + 5] for at in range(max(len(text) - 4, 1))} for text in (one, other))
    return len(left & right) / len(left | right)


@pytest.mark.parametrize("threshold", [0.8, 0.6])
def test_near_copies_equal_an_all_pairs_comparison(work, threshold):
    chance, rows = random.Random(1), sentences(150)
    for _ in range(250):
        text = chance.choice(rows)
        at = chance.randrange(len(text))
        rows.append(
            " ".join((text[:at] + chance.choice(["", "ق", "😀", " كم "]) + text[at + chance.randint(0, 1) :]).split())
            or "ق"
        )
    chance.shuffle(rows)
    splits = {"train": rows[:200], "dev": rows[200:300], "test": rows[300:]}
    files = {f"{name}.csv": texts(*own) for name, own in splits.items()}
    found = work.audit(files, "similar_text", checks={"similar_text": {"threshold": threshold}})

    def closest(text, others):
        return max((jaccard(text, other) for other in others), default=0)

    for name, own in splits.items():
        assert found.figure("duplicates.near", name) == sum(closest(t, own[:n]) >= threshold for n, t in enumerate(own))
    for part, earlier in ((None, rows[:300]), ("train", splits["train"]), ("dev", splits["dev"])):
        assert found.figure("leakage.near", "test", part) == sum(
            closest(t, earlier) >= threshold for t in splits["test"]
        )
    leaked = [
        row
        for row in found.found("similar_text", "split", "partner_split", "text", "partner_text", "reason")
        if row[0] == "test" != row[1]
    ]
    assert len(leaked) > 10
    for *_, text, partner, reason in leaked:
        assert jaccard(text, partner) == closest(text, rows[:300])
        assert f"(similarity {int(100 * jaccard(text, partner) + 1e-9) / 100:.2f})" in reason


def test_a_template_gives_one_finding_for_each_row(work):
    template = " ".join(sentences(4, words=20))
    rows = texts(*(f"{template} {number}" for number in range(10_000)))
    found = work.audit({"train.csv": rows[:7000], "test.csv": rows[7000:]}, "similar_text")
    assert (found.figure("duplicates.near", "train"), found.figure("leakage.near", "test")) == (6999, 3000)
    assert len(found.result.findings) == 9999


def test_several_columns_must_each_be_near_and_systems_are_apart(work):
    context, question = " ".join(sentences(30)), "ما هو اسم الفندق الذي نزل فيه الضيوف في الصيف"
    rows = texts(question, "كم سعر الغرفة", question + "؟ ها", question + " يا", context=[context] * 4, system="aaab")
    found = work.audit({"a.csv": rows}, "similar_text", columns={"text": ["text", "context"], "system": "system"})
    assert found.found("similar_text", "line", "partner_line") == [(4, 2)]


def parallel(dialects, count=120, repeats=1):
    """Each rendering changes an eighth of the letters of a shared sentence."""
    chance, columns = random.Random(2), {}
    shared = [
        f"{one} {two} {three}" for one, two, three in zip(*(sentences(count, seed) for seed in range(3)), strict=True)
    ]
    for dialect in dialects:
        columns[dialect] = [
            "".join(chance.choice(LETTERS) if chance.random() < 0.12 else c for c in text) for text in shared
        ]
    return columns, [str(number // repeats) for number in range(count)]


def aligned(work, columns, groups, only="alignment"):
    rows = [{"g": g, "d": d, "text": text} for d, own in columns.items() for g, text in zip(groups, own, strict=False)]
    return work.audit({"a.csv": rows}, only, columns={"text": "text", "group": "g", "dialect": "d"})


def test_several_runs_in_either_direction_and_any_dialect(work):
    columns, groups = parallel("WXYZ")
    del columns["W"][90], columns["W"][30]
    columns["Z"].insert(50, "")
    del columns["Z"][71]
    found = aligned(work, columns, groups)
    assert [found.figure("misaligned_rows", "a", dialect) for dialect in "WXYZ"] == [88, 0, 0, 20]
    assert list(dict.fromkeys(found.found("alignment", "reason"))) == [
        "the text belongs 1 row further down, like all 59 W rows from line 32 on (offset +1)",
        "the text belongs 2 rows further down, like all 29 W rows from line 91 on (offset +2)",
        "the text belongs 1 row further up, like all 20 Z rows from line 411 on (offset -1)",
    ]


@pytest.mark.parametrize(("dialects", "repeats"), [("XY", 1), ("XYZ", 1), ("XYZ", 2)])
def test_few_dialects_and_recurring_groups(work, dialects, repeats):
    columns, groups = parallel(dialects, repeats=repeats)
    assert aligned(work, columns, groups).status("alignment", "a") == "pass"
    del columns["Y"][60]
    found = aligned(work, columns, groups)
    assert found.figure("misaligned_rows", "a") == found.figure("misaligned_rows", "a", "Y") in range(56, 60)


def test_unrelated_renderings_are_skipped(work):
    found = aligned(
        work, {dialect: sentences(100, seed) for seed, dialect in enumerate("XYZ")}, list(map(str, range(100)))
    )
    assert found.checks["alignment", "a"].message == "the renderings resemble neither their own group nor a neighbour's"


def test_fix_proposes_the_realigned_file(work):
    columns, groups = parallel("XYZ", count=40)
    owners = {text: group for own in columns.values() for group, text in zip(groups, own, strict=True)}
    columns["Y"] = [*columns["Y"][:10], *columns["Y"][11:], ""]
    aligned(work, columns, groups)
    assert "corpus-audit-realigned-a.csv proposes" in work.run("fix", "contract.yaml", "--out", "fixed").stdout
    with (work.folder / "fixed/corpus-audit-realigned-a.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), [row for row in rows if owners[row["text"]] != row["g"]]) == (119, [])
