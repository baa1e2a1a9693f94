"""The commands, contracts and code in the docs, run as they stand."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from corpus_audit.checks import contents
from corpus_audit.contract.schema import Contract
from corpus_audit.engine import plugins

ROOT = Path(__file__).parent.parent


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.fixture
def examples(work, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", work.folder / "examples") / "walkthrough")
    return work


@pytest.mark.system
@pytest.mark.parametrize(
    "section", page("docs/walkthroughs.md").split("\n## ")[1:], ids=lambda text: text.partition(":")[0]
)
def test_a_walk_through(examples, section):
    for session in "".join(blocks(section, "console")).split("$ corpus-audit ")[1:]:
        command, *shown = session.splitlines()
        done = examples.run(*shlex.split(command))
        assert done.returncode < 2
        assert [line for line in shown if line not in done.stdout] == []


@pytest.mark.parametrize("example", blocks(page("docs/contract.md"), "yaml"), ids=lambda text: text.partition(":")[0])
def test_a_contract_example(examples, example):
    base, own = (YAML(typ="safe").load(text) for text in (blocks(page("docs/contract.md"), "yaml")[0], example))
    Path("example.yaml").write_text(json.dumps(base | own))
    assert examples.audit_target("example.yaml").result.problems == []


def test_every_key_and_check_is_documented():
    schema = Contract.model_json_schema()
    options = [check.options.model_json_schema() for check in plugins.installed_checks().values()]
    keys = {key for section in [schema, *schema["$defs"].values(), *options] for key in section["properties"]}
    assert {key for key in keys if f"`{key}`" not in page("docs/contract.md")} == set()
    rows = re.findall(r"(?m)^\|[^|]*\| (`.*`) \| (fail|warn)(?:, then fail)? \|", page("docs/checks.md"))
    listed = {name: severity for names, severity in rows for name in re.findall(r"\w+", names)}
    assert listed == {name: check.severity for name, check in plugins.installed_checks().items()}


def test_the_readme_shows_what_the_demo_prints(work):
    printed = work.run("run", ROOT / "corpus_audit" / "demo" / "translated_dialects.yaml").stdout
    assert [line for line in blocks(page("README.md"), "text")[0].splitlines() if line not in printed] == []


def test_the_readme_in_python(examples):
    names = {}
    exec(blocks(page("README.md"), "python")[0], names)
    assert (names["result"].verdict, "leakage" in set(names["result"].findings["check"])) == ("fail", True)


def test_a_check_takes_one_file_and_one_test(work, monkeypatch, tmp_path):
    source, test = blocks(page("docs/architecture.md"), "python")
    (tmp_path / "one_word.py").write_text(source)
    monkeypatch.setattr(contents, "__path__", [*contents.__path__, str(tmp_path)])
    plugins.registry.cache_clear()
    try:
        exec(test, names := {})
        names["test_one_word"](work)
    finally:
        plugins.registry.cache_clear()


def test_links_lead_somewhere():
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]:
        targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text(encoding="utf-8"))
        assert [target for target in targets if not (path.parent / target).exists()] == []
