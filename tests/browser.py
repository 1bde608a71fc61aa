"""A real Chromium. Import the fixtures `chromium` and `tab` into a conftest.py."""

import os
import shutil

import pytest

# Without these, Chromium calls home as it starts.
_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


class Tab:
    """A Playwright page, and what has happened in it."""

    def __init__(self, page):
        self.page, self.errors, self.requests, self.dialogs = page, [], [], []
        page.on("console", self._hear)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("dialog", self._dismiss)

    def overflows(self):
        """Whether the page scrolls sideways."""
        return self.page.evaluate(
            "document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.errors.append(message.text)

    def _dismiss(self, dialog):
        self.dialogs.append(dialog.message)
        dialog.dismiss()


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def chromium():
    """Skips the test if Chromium is not installed. In CI that is a failure."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs chromium on PATH; .ci/run installs it")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_QUIET) as browser,
    ):
        yield browser


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        yield Tab(context.new_page())
