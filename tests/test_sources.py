import io
import unicodedata
import zipfile

import pytest
from support.deliveries import encoded, texts

from corpus_audit.sources import archive, compression
from corpus_audit.sources.listing import matching

ROWS = encoded("a.csv", texts("a", "b"))


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return out.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o120777 << 16
    return member


def audit_zip(work, content, **settings):
    return work.audit(
        {"d.zip": content}, "leakage,stray_files", source="data/d.zip", **{"splits": {"a": "a.csv"}} | settings
    )


def test_a_zip_from_a_mac(work):
    name = unicodedata.normalize("NFD", "أ.csv")
    members = {"top/": "", f"top/{name}": ROWS, "top/b.csv": ROWS, "__MACOSX/top/._b.csv": "\0", "top/.DS_Store": "\0"}
    audit = audit_zip(work, zipped(members), splits={"a": "أ.csv", "b": "top/b*.csv"})
    assert (audit.figure("leakage.exact", "b"), audit.status("stray_files")) == (2, "pass")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": ROWS, "../out.csv": ROWS}), "leads out of it"),
        (zipped({"a.csv": ROWS, "/out.csv": ROWS}), "leads out of it"),
        (zipped({link("a.csv"): "../secret.csv"}), "is a link"),
        (zipped({"a.csv": ROWS})[:-30], "not a whole zip"),
        (zipped({zipfile.ZipInfo("a.csv"): ROWS}).replace(b"text", b"test"), "not a whole zip"),
        (zipped({"b.csv": ROWS}), "no file matches 'a.csv'. The files there are: 'b.csv'"),
        (zipped({"a.csv": "text\n" + "a" * 3_000_000}), "unpacks to"),
        (zipped({f"{n}.csv": "" for n in range(11)}), "holds 11 files"),
    ],
    ids=range(8),
)
def test_a_bad_zip_is_unreadable(work, monkeypatch, content, message):
    monkeypatch.setattr(compression, "INFLATION_CHECKED_FROM", 10**6)
    monkeypatch.setattr(archive, "MAX_FILES", 10)
    audit = audit_zip(work, content)
    assert audit.verdict == "unreadable"
    assert message in audit.result.problems[0]


def test_a_delivery_cannot_reach_outside_itself(work):
    work.write({"secret.csv": texts("secret")}, ".")
    patterns = "[{split: train, path: a.csv}, {split: test, path: ../*.csv}]"
    card = f"---\nconfigs: [{{config_name: default, data_files: {patterns}}}]\n---\n"
    planted = "name: planted\nsource: ..\nsplits: {train: secret.csv}\ncolumns: {text: text}\n"
    folder = work.write({"a.csv": ROWS, "README.md": card, "contract.yaml": planted})
    audit = work.audit_target(folder, "card")
    assert [file.name for file in audit.result.report.files] == ["a.csv"]
    assert audit.found("card", "reason") == ["the card lists the split 'test', and no file holds it"]
    (folder / "b.csv").symlink_to(work.folder / "secret.csv")
    assert "leads out of the delivery" in work.audit({}, "readable", splits={"a": "*.csv"}).result.problems[0]


def test_stray_files_and_licence(work):
    files = {
        "a.csv": ROWS,
        "extra/b.xlsx": "",
        "old.csv": "",
        "LICENSE.txt": "",
        "README.md": "---\nlicense: mit\n---\n",
    }
    checks = {"stray_files": {"ignore": "old*"}, "licence": {"allow": ["Apache-2.0"]}}
    audit = work.audit(files, "delivery", splits={"a": "a.csv"}, checks=checks)
    assert (audit.found("stray_files", "file"), audit.found("licence", "value")) == (["extra/b.xlsx"], ["mit"])
    assert audit.status("card") == "skipped"


@pytest.mark.parametrize(
    ("front", "reasons"),
    [
        ("dataset_info: {splits: [{name: train, num_examples: 2}, {name: validation, num_examples: 2}]}", []),
        (
            "dataset_info: {splits: [{name: train, num_examples: 3}, {name: test, num_examples: 2}]}",
            ["gives 'train' 3 rows, and the files hold 2", "lists the split 'test'", "hold the split 'dev'"],
        ),
        ("configs: [1", ["cannot be read"]),
    ],
)
def test_card(work, front, reasons):
    files = {"train.csv": ROWS, "dev.csv": ROWS, "README.md": f"---\n{front}\n---\n"}
    audit = work.audit(files, splits={"train": "train.csv", "dev": "dev.csv"}, only="card")
    assert all(part in reason for part, reason in zip(reasons, audit.found("card", "reason"), strict=True))


def test_globs():
    names = ["a.csv", "a[1].csv", "a1.csv", "x/a.csv", "x/y/a.csv"]
    assert matching("a[1].csv", names) == ["a[1].csv"]
    assert matching("./*.csv", names) == names[:3]
    assert matching("**/a.csv", names) == ["a.csv", "x/a.csv", "x/y/a.csv"]
