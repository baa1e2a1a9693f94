"""Which contracts the UI shows, and what becomes of one with a mistake."""

import dagster as dg
import pytest
from support.deliveries import texts

from corpus_audit.assets.definitions import home_definitions, review_with_schedule
from corpus_audit.operations.catalog import home_catalog
from corpus_audit.resources.instance import open_instance

SOUND = """\
name: reviews
source: ../data
splits: {a: a.csv}
columns: {text: text}
notify:
  - {url: "${HOOK}", audience: owner}
  - {url: "${VENDOR_MAIL}", audience: vendor}
"""


def catalog(work):
    return home_catalog(work.store, review_with_schedule)


def audited(work, folder):
    work.write({"a.csv": texts("p", "q")})
    path = work.write({"reviews.yaml": SOUND}, folder) / "reviews.yaml"
    work.audit_target(path, only="readable")
    return path


@pytest.mark.parametrize("folder", ["contracts", "elsewhere"])
@pytest.mark.parametrize("broken", [SOUND + "lables: [a]", SOUND + "labels: [a", SOUND.replace("name:", "nme:"), ""])
def test_no_stored_version_stands_in_for_a_broken_file(work, folder, broken):
    path = audited(work, folder)
    path.write_text(broken)
    assert (catalog(work).contracts, [each.path for each in catalog(work).broken]) == ({}, [path])
    path.write_text(SOUND + "notes: [Mended.]")
    assert (catalog(work).contracts["reviews"].notes, catalog(work).broken) == (["Mended."], [])


@pytest.mark.parametrize("copy", [SOUND, SOUND + "notes: [Older.]"])
def test_two_files_with_one_name_are_both_refused(work, copy):
    audited(work, "contracts")
    work.write({"reviews copy.yaml": copy}, "contracts")
    found = catalog(work)
    assert (found.contracts, len(found.broken)) == ({}, 2)
    assert all(name in each.problem for each in found.broken for name in ("reviews.yaml", "reviews copy.yaml"))


@pytest.mark.parametrize(("mistakes", "lines"), [("lables: [a]\ndialets: [b]\n", 2), ("labels: [a\n", 1)])
def test_a_broken_contract_fails_and_alerts_only_the_owner_once(work, webhook, mail, mistakes, lines):
    work.write({"reviews.yaml": SOUND + mistakes}, "contracts")
    definitions = home_definitions()
    [sensor], [asset] = definitions.sensors, definitions.resolve_all_asset_specs()
    assert asset.description.count("\n- ") == lines
    with open_instance(work.store) as instance:
        context = dg.build_sensor_context(instance=instance, definitions=definitions)
        [first], [second] = (sensor.evaluate_tick(context).run_requests for _ in range(2))
        run = definitions.resolve_job_def(sensor.job_name).execute_in_process(instance=instance, raise_on_error=False)
    assert (first.run_key, run.success) == (second.run_key, False)
    [post] = webhook.posts
    assert post["title"].startswith("reviews: the contract cannot be used")
    assert (post["message"].count("reviews.yaml, line"), mail.messages) == (lines, [])
