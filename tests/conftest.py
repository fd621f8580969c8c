import os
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


@pytest.fixture
def page():
    """A tab in headless Chromium that fails the test on any script error or network request."""
    import shutil

    from playwright.sync_api import sync_playwright

    browser_path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        tab, faults = browser.new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
        yield tab
        browser.close()
    assert faults == []
