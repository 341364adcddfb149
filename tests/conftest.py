import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program
from tests.support.services import PostgreSQL


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run tests/site on PostgreSQL, not SQLite")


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
