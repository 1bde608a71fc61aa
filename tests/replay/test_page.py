"""The report, in a real browser."""

import pytest

from nitless.graders import ruff
from nitless.replay import running
from tests.change.fake_secrets import SECRETS
from tests.replay.support import FAULTY, MENDED, History

pytestmark = pytest.mark.slow

_, TOKEN = next(each for kind, each in SECRETS.items() if "github" in kind.lower())
SCRIPT = "<script>alert(1)</script>"
IMAGE = "<img src=x onerror=alert(2)>"
PLANTED = f'def tag(name):\n    return name is "</pre>{SCRIPT}{IMAGE}{"x" * 200}"\n'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("page") / f"{IMAGE}shop")
    history.commit()
    faulty = {f"shop_{n}.py": FAULTY.replace("pirces", f"pirces_{n}") for n in range(9)}
    history.commit(faulty, f"Add shops with {TOKEN}")
    history.commit({f"{IMAGE}.py": PLANTED}, f"</h3>{SCRIPT}{IMAGE}")
    history.commit({f"shop_{n}.py": MENDED for n in range(4)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "GRADERS", (ruff.GRADER,))
        assert history.replay().returncode == 0
    return history.report


def test_it_opens_with_no_error_and_fetches_nothing(tab, report):
    tab.page.goto(report.as_uri())

    assert (tab.errors, tab.requests) == ([], [report.as_uri()])
    assert tab.page.locator("article").count() == 10
    assert "40% (4 of 10" in tab.page.inner_text("main")
    assert TOKEN not in tab.page.content()


@pytest.mark.parametrize("width", [1280, 360])
def test_charts_have_size_and_the_page_fits(tab, report, width):
    tab.page.set_viewport_size({"width": width, "height": 800})
    tab.page.goto(report.as_uri())

    for shape in ("svg .interval", "svg circle", ".bar span"):
        boxes = [each.bounding_box() for each in tab.page.locator(shape).all()]
        assert boxes and all(box["width"] > 5 and box["height"] > 5 for box in boxes), shape
    assert not tab.overflows()


def test_findings_can_be_narrowed_to_one_outcome(tab, report):
    tab.page.goto(report.as_uri())
    tab.page.get_by_label("fixed (4)").check()

    assert tab.page.locator("article:visible .tag").all_inner_texts() == ["fixed"] * 4
    assert tab.page.locator("h3:visible").count() == 1


def test_planted_markup_stays_text(tab, report):
    tab.page.goto(report.as_uri())

    # The page's content policy would stop a script too, and so hide a lapse in escaping.
    assert tab.page.locator("script, img").count() == 0
    assert (tab.dialogs, tab.errors) == ([], [])
    for place, text in (("h1", IMAGE), ("h3", SCRIPT), ("code", f"{IMAGE}.py"), ("pre", SCRIPT)):
        assert tab.page.locator(place, has_text=text).count(), place
