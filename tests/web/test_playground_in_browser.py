"""The playground in Chromium, against the real server and its worker."""

import threading

import pytest
from playwright.sync_api import expect

from tests.app.deployment import wait_until
from tests.app.service import conclusions, propose
from tests.debug.support import MEAN, MENDED, RENAME, diagnosis, unit_test
from tests.github.samples import BROKEN, CLEAN
from tests.standin.model import ModelStandIn
from tests.web.browsing import NARROW, WIDE, serving, visit

pytestmark = pytest.mark.slow

__all__ = ["visit"]

PLANTED = "<img src=x onerror=alert(1)><script>alert(2)</script>"
PATIENCE = 90_000


@pytest.fixture(scope="module")
def scripted():
    with ModelStandIn() as model:
        yield model


@pytest.fixture(scope="module")
def live(tmp_path_factory, scripted, sandbox):
    variables = scripted.environment | {
        "NITLESS_PLAYGROUND_RUNS_CODE": "1",
        "NITLESS_CONCURRENCY": "1",
    }
    with serving(tmp_path_factory.mktemp("live"), **variables) as served:
        yield served


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def press_link(page, name):
    page.get_by_role("link", name=name).click()


def wait_for(page, words):
    expect(page.get_by_role("status")).to_contain_text(words, timeout=PATIENCE)


def check_layout(visit):
    for size in (NARROW, WIDE):
        visit.page.set_viewport_size(size)
        assert not visit.overflows()
    assert visit.page.locator("main img, main script").count() == 0


def test_pasted_code_is_reviewed_and_a_question_answered(visit, scripted):
    page = visit.page
    visit.go("/playground")
    page.get_by_label("Code, or a diff").fill(f"{BROKEN}# {PLANTED}")
    page.get_by_label("File name").fill("..")
    press(page, "Review")
    expect(page.get_by_role("alert")).to_contain_text("not a file's name")
    assert ["422" in error for error in visit.errors] == [True]
    visit.errors.clear()
    page.get_by_label("File name").fill("<img src=x onerror=alert(3)>.py")
    press(page, "Review")
    wait_for(page, "1 finding")
    expect(page.locator(".finding mark")).to_contain_text("sum(prices) + shipping")
    expect(page.locator(".finding")).to_contain_text(PLANTED)

    scripted.replies["answer"] = {"answer": f"Nothing sets `shipping`. {PLANTED}"}
    page.get_by_label("Question about finding 1").fill(f"Why? {PLANTED}")
    press(page, "Ask")
    expect(page.locator(".questions")).to_contain_text(f"shipping. {PLANTED}", timeout=PATIENCE)
    check_layout(visit)
    press_link(page, "New run")
    expect(page.locator(".runs")).to_contain_text("<img src=x onerror=alert(3)>.py")
    check_layout(visit)


def test_an_uploaded_program_is_repaired_and_downloaded(visit, scripted):
    noisy = f"import sys\nprint({PLANTED!r}, file=sys.stderr)\n"
    changes = [RENAME, ("len(value)", "1"), ("len(value)", "len(")]
    was_watched = threading.Event()

    def diagnose(prompt):
        was_watched.wait(PATIENCE / 1000)
        return diagnosis(prompt, changes, f"A typo. {PLANTED}")

    scripted.replies["cause"] = diagnose
    scripted.replies["code"] = {"code": unit_test("program.mean([1, 3]) == 2"), "prints": []}
    page = visit.page
    visit.go("/playground")
    upload = {"name": "my <mean>;é.py", "mimeType": "text/plain", "buffer": (noisy + MEAN).encode()}
    page.get_by_label("Or upload a file").set_input_files(upload)
    press(page, "Review")
    wait_for(page, "1 finding")
    press(page, "Run and repair")
    wait_for(page, "Round 1: asking for the cause")
    expect(page.locator(".steps .bad")).to_contain_text("NameError")
    was_watched.set()
    wait_for(page, f"Fixed. A typo. {PLANTED}")
    expect(page.locator(".candidates").last.locator(".score")).to_have_text(["100", "60", "0"])
    expect(page.locator(".steps .bad").last).to_contain_text(PLANTED)
    expect(page.locator("ins").first).to_contain_text("len(values)")
    expect(page.locator("#result")).to_contain_text("program.mean([1, 3]) == 2")
    check_layout(visit)
    with page.expect_download() as started:
        press_link(page, "Download the fixed file")
    assert started.value.suggested_filename == "my__mean___.py"
    assert started.value.path().read_text() == noisy + MENDED


def test_the_example_diff_needs_one_click_and_no_script(visit, live, chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        context.add_cookies(live.cookies)
        page = context.new_page()
        page.goto(f"{live.site.url}/playground")
        press(page, "Try a diff")
        wait_for(page, "1 finding")
        expect(page.locator(".finding figcaption").first).to_have_text("shop/orders.py:44")
        expect(page.locator(".notice")).to_contain_text("send the original file")


def test_a_pull_request_does_not_wait_behind_runs_that_fill_the_worker(visit, live, scripted):
    released = threading.Event()

    def hold(body):
        if "held_back" in body["messages"][-1]["content"]:
            released.wait(PATIENCE / 1000)

    scripted.intercept = hold
    try:
        for words in ("Asking the model", "Waiting for a worker"):
            visit.go("/playground")
            visit.page.get_by_label("Code, or a diff").fill("held_back = 1")
            press(visit.page, "Review")
            wait_for(visit.page, words)
        repo = live.hub.create_repo("acme/shop", {"cart.py": CLEAN})
        live.app.install(repo)
        live.app.send("pull_request", propose(repo).event("opened"))
        wait_until(lambda: conclusions(repo) == ["success"])
        wait_for(visit.page, "Waiting for a worker")
    finally:
        released.set()
    wait_for(visit.page, "No findings")
