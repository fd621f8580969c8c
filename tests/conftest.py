import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tuneit
from tuneit.cli import main as tuneit_main

settings.register_profile(
    "quick", max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@dataclass
class Finished:
    code: int
    out: str
    err: str

    def ok(self):
        assert self.code == 0, self.err
        return self

    def fails(self, code, *words):
        """One line on stderr, which holds all the words."""
        assert self.code == code
        assert len(self.err.splitlines()) == 1, self.err
        for word in words:
            assert str(word) in self.err


def command(main, capfd, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tuneit", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def cli(capfd, monkeypatch):
    return command(tuneit_main, capfd, monkeypatch)


@pytest.fixture
def train_cli(capfd, monkeypatch):
    from tuneit_train.cli import main

    return command(main, capfd, monkeypatch)


@pytest.fixture(scope="session")
def model():
    return tuneit.load_model(threads=1)


@pytest.fixture(scope="session")
def outside_data():
    if not os.environ.get("TUNEIT_DATA"):
        pytest.skip("TUNEIT_DATA is not set")
    return Path(os.environ["TUNEIT_DATA"])


BROWSERS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    """Chromium, or the one that TUNEIT_BROWSER names."""
    kind = os.environ.get("TUNEIT_BROWSER", "chromium")
    if not (path := next(filter(None, map(shutil.which, BROWSERS[kind])), None)):
        pytest.skip(f"{kind} is not installed")
    channel = {"channel": "moz-firefox"} if kind == "firefox" else {}
    with getattr(playwright, kind).launch(executable_path=path, **channel) as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab that fails the test on any script error or network request."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(10_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
        yield tab
    assert faults == []
