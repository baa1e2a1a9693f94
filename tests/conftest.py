import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from support.channels import Mail, Webhook
from support.deliveries import Workspace
from support.hub import Hub
from support.models import save_keyword_model

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"page", "soffice", "mail", "webhook"} & set(item.fixturenames) or item.path.stem in (
            "test_daemon",
            "test_cluster",
        ):
            item.add_marker(pytest.mark.system)


@pytest.fixture
def work(tmp_path, monkeypatch):
    """An empty working folder with its own store. The store's path needs quoting, and looks like a Hive partition."""
    monkeypatch.setenv("CORPUS_AUDIT_HOME", str(tmp_path / "the store's a=1 home"))
    monkeypatch.delenv("CORPUS_AUDIT_CONTRACTS", raising=False)
    monkeypatch.delenv("CORPUS_AUDIT_DEBUG", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return Workspace(tmp_path / "work")


def system_program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found and not os.environ.get("CI"):
        pytest.skip(f"{names[0]} is not installed")
    assert found, f"CI must install {names[0]}"
    return found


@pytest.fixture
def soffice():
    return system_program("soffice", "libreoffice")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = system_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        yield browser.new_page(viewport={"width": 1500, "height": 900})
        browser.close()


@pytest.fixture
def mail(monkeypatch):
    server = Mail()
    monkeypatch.setenv("VENDOR_MAIL", server.url)
    yield server
    server.stop()


@pytest.fixture
def webhook(monkeypatch):
    server = Webhook()
    monkeypatch.setenv("HOOK", server.url)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The Hub client reads its settings when it is imported, so only a new process sees the stand-in."""
    server = Hub()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    for name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.close()


@pytest.fixture(scope="session")
def keyword_model(tmp_path_factory):
    return save_keyword_model(tmp_path_factory.mktemp("model"))
