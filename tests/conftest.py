import subprocess
import sys
from collections import Counter

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import ROOT, outside_checkout, program
from tests.support.services import PostgreSQL, free_port


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run tests/site on PostgreSQL, not SQLite")
    parser.addoption("--quick", action="store_true", help="skip tests/live")


def pytest_collection_modifyitems(config, items):
    reason = "they start real servers and take some minutes; run them with: make test ALL=1"
    for item in items:
        if config.getoption("quick") and item.path.is_relative_to(ROOT / "tests/live"):
            item.add_marker(pytest.mark.skip(reason=reason))


def pytest_terminal_summary(terminalreporter):
    """One line for each reason, where pytest would print one for each test."""
    skipped = terminalreporter.stats.get("skipped", [])
    for reason, count in Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped).items():
        terminalreporter.line(f"Skipped {count} of the tests: {reason}", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _own_label_cache(tmp_path_factory):
    """No test reads or fills the developer's cache of public benchmarks, or asks their real hosts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANNOSCORE_DATA_DIR", str(tmp_path_factory.mktemp("annoscore")))
        patch.setenv("ANNOSCORE_MIRROR", f"http://127.0.0.1:{free_port()}")
        yield


@pytest.fixture(scope="session")
def scorer_alone(tmp_path_factory):
    """The `bin` folder of a new environment after `pip install ./scoring`."""
    folder = tmp_path_factory.mktemp("scorer-alone")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [folder / "bin/pip", "install", "--quiet", "--no-compile", ROOT / "scoring"]
    subprocess.run([*install, "--constraint", ROOT / "requirements.txt"], check=True, env=outside_checkout())
    return folder / "bin"


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


# Playwright runs an event loop, beside which Django refuses to query; so it ends with each module.
@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Opens pages that share no cookies. A script error or a breach of the content policy fails the test."""
    contexts, problems = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()
