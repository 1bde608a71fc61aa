"""The pages in Chromium, served by the real server from what its worker really reviewed."""

from types import SimpleNamespace

import pytest

from nitless.outcomes.ledger import Ledger
from nitless_webhook.database import Database
from tests.app.service import propose
from tests.github.fixtures import say
from tests.github.samples import BROKEN, CLEAN
from tests.learning.support import several
from tests.web.browsing import NARROW, WIDE, live, visit  # noqa: F401

pytestmark = pytest.mark.slow


def planted(place):
    """Script, and a word that is too long for a phone."""
    return f"<img src=x onerror=alert('{place}')><script>alert(1)<x>{'w' * 90}"


PATH = f"{planted('path')}.py"
PAID = f'import os\n\n\ndef is_paid(status):\n    return status is "</pre>{planted("code")}"\n'
# When `RATE` goes, the finding's message names the file that uses it.
TAXES = {
    "tax.py": "RATE = 2\n",
    f"{planted('message')[:60]}.py": "from tax import RATE\nprint(RATE)\n",
}
# The least ratio of any visible text to what is behind it.
CONTRAST = """() => {
  const parse = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const behind = (node) => {
    if (!node) return [255, 255, 255];
    const [r, g, b, alpha] = parse(getComputedStyle(node).backgroundColor);
    const under = alpha < 1 ? behind(node.parentElement) : [0, 0, 0];
    return [r, g, b].map((value, n) => value * alpha + under[n] * (1 - alpha));
  };
  const linear = (v) => (v <= 10.3 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const hasText = (node) => [...node.childNodes].some((n) => n.nodeType == 3 && n.data.trim());
  return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((node) => {
    const style = getComputedStyle(node);
    const ink = node instanceof SVGElement ? style.fill : style.color;
    const ratio = light(parse(ink)) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def shop(live):  # noqa: F811
    def send(*event):
        live.app.send(*event)
        live.site.wait_until_idle()

    repo = live.hub.create_repo("acme/shop", {"cart.py": CLEAN, **TAXES})
    repo.grant("maya", "write")
    live.app.install(repo)
    files = {PATH: PAID, "cart.py": BROKEN, "tax.py": "FEE = 1\n"}
    pull = propose(repo, files, title=planted("title"))
    send("pull_request", pull.event("opened"))
    thread = next(each for each in pull.review_comments if each.path == "cart.py")
    send(*pull.comment_event(say(pull, "maya", f"/nitless ignore {planted('reason')}", thread)))
    repo.commit(
        pull.branch, {PATH: "def is_paid(status):\n    return status in PAID\nPAID = {1}\n"}
    )
    pull.merge()
    send("pull_request", pull.event("closed"))
    draft = propose(repo, {"late.py": BROKEN}, draft=True)
    send("pull_request", draft.event("opened"))

    # Failing a job takes a quarter of an hour of retries, and a mute three more pull requests.
    failing = "UPDATE jobs SET state = 'failed', note = :note WHERE number = :number"
    live.site.sql(failing, note=planted("note"), number=draft.number)
    engine = Database(f"sqlite:///{live.site.home}/nitless.db").engine
    ledger = Ledger.find(engine, name="acme/shop")
    ledger.record("99", several(6, family="eval", reason=planted("lesson")), ledger.settings)
    engine.dispose()
    return SimpleNamespace(home=f"/repositories/{ledger.project.id}", pull=pull, draft=draft)


@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_every_page_fits_is_legible_and_shows_planted_script_as_text(
    shop,
    visit,  # noqa: F811
    size,
    scheme,
):
    page, reviewed = visit.page, f"{shop.home}/pulls/{shop.pull.number}"
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme)
    places = {
        "/": ["path", "message"],
        "/repositories": [],
        shop.home: ["lesson"],
        f"{shop.home}/findings": ["path", "message"],
        f"{shop.home}/pulls": ["title"],
        reviewed: ["title", "path", "code", "message", "reason"],
        f"{shop.home}/pulls/{shop.draft.number}": ["note"],
        "/operations": ["note"],
    }

    for path, texts in places.items():
        assert visit.go(path).status == 200
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        shown = page.inner_text("main")
        assert [each for each in texts if planted(each)[:30] not in shown] == [], path
        assert page.locator("main img, script").count() == 0, path
        assert not visit.overflows(), path
        assert page.evaluate(CONTRAST) >= 4.5, path


def test_a_lead_filters_the_overview_and_follows_a_finding_to_its_fix(shop, visit):  # noqa: F811
    page = visit.page
    visit.go("/")
    page.get_by_label("Period").select_option("Last 7 days")
    page.get_by_role("button", name="Show").click()
    page.wait_for_url("**/?repository=*&days=7")

    bars = page.locator(".chart .rect").all()
    fills = {bar.evaluate("bar => getComputedStyle(bar).fill") for bar in bars}
    assert len(fills) == page.locator(".chart .outcome").count() == 3
    assert all(bar.bounding_box()["height"] > 5 for bar in bars)
    page.get_by_role("link", name="Comparing with a literal").click()
    finding = page.locator(".finding:target")
    assert "status is" in finding.locator("mark").inner_text()
    assert "status ==" in finding.get_by_label("Suggested fix").inner_text()
    assert "status in PAID" in finding.get_by_label("What the developer did instead").inner_text()
    link = finding.get_by_role("link", name="The comment on GitHub").get_attribute("href")
    assert link.startswith(shop.pull.html_url)


def test_the_switch_works_by_keyboard(shop, visit):  # noqa: F811
    page, switch = visit.page, visit.page.get_by_role("switch", name="Keep on")
    visit.go(shop.home)
    page.keyboard.press("Tab")
    assert page.locator(".skip:focus").bounding_box()["width"] > 100
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("main :focus").count() == 1

    for words in ("an administrator keeps them on", "are withheld"):
        was_on = switch.is_checked()
        switch.press("Space")
        page.get_by_text(words).wait_for()
        assert switch.is_checked() != was_on


def test_an_operator_looks_up_a_pull_request_and_retries_it(live, shop, visit):  # noqa: F811
    page, shop.draft.draft = visit.page, False
    visit.go("/operations")
    page.get_by_label("Repository").select_option("acme/shop")
    page.get_by_label("Pull request number").fill(f"#{shop.draft.number}")
    page.get_by_role("button", name="Look up").click()
    page.wait_for_url("**/operations?*")
    assert page.locator("#jobs tbody tr").count() == 1

    page.get_by_role("button", name="Retry").click()
    page.get_by_text("was queued again").wait_for()
    live.site.wait_until_idle()

    assert len(shop.draft.reviews) == 1
    page.locator("#jobs").get_by_role("link").click()
    page.get_by_role("heading", name="shipping is not defined").wait_for()
