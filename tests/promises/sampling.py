"""`python -m tests.promises.sampling` has this version write its stored formats into samples/.

They are what the App and the command leave behind in the whole-life story.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from nitless import __version__
from nitless.agents.memory import Rewrite, Witness
from nitless.github.markers import Listed, ReplyMarker, SummaryMarker, ThreadMarker
from nitless.outcomes.learning import Override
from nitless.outcomes.ledger import Ledger
from nitless.store.app_tables import MissingDelivery, Registration, SetupLink
from nitless_webhook.database import Database
from tests.app.deployment import wait_until
from tests.cli.support import nitless
from tests.life import test_whole_life as story
from tests.life.editions import App
from tests.life.shop import CART, PROPOSAL, Shop, find_defects
from tests.project import Project
from tests.standin import GitHubStandIn
from tests.standin.model import ModelStandIn
from tests.web.site import PASSWORD

SAMPLES = Path(__file__).with_name("samples")
MARKERS = {"thread": ThreadMarker, "summary": SummaryMarker, "reply": ReplyMarker}
# People write these, so they are carried over from the version before.
_WRITTEN_BY_PEOPLE = ("nitless.toml", "project.toml", "operator.toml", "tasks.jsonl")


def report_in(directory):
    """Of the story's change, with a finding that is withheld and a file that is skipped."""
    more = {"logo.png": b"\0\1", "run.py": "def run(text):\n    return eval(text)  # nosec\n"}
    project = Project(directory).change({"cart.py": CART}, PROPOSAL | more)
    with ModelStandIn() as model:
        model.replies["defects"] = find_defects
        arguments = ("review", "--head", "HEAD", "--format", "json")
        return nitless(project.directory, *arguments, **model.environment).stdout


def _live(shop, app):
    """Gives the comments as they were along the way."""
    app.install()
    story.dana_opens_a_pull_request(shop, app)
    first = [comment.body for comment in (*shop.comments, shop.summary)]
    story.dana_asks_a_question(shop, app)
    story.dana_applies_a_suggestion(shop, app)
    story.maya_rejects_a_comment(shop, app)
    story.dana_rebases_and_mends_the_export(shop, app)
    story.maya_merges(shop, app)
    return {"opened": first, "merged": [c.body for c in shop.comments if c.user.login == app.login]}


def _with_every_field(bodies):
    thread = ThreadMarker.read(next(body for body in bodies["merged"] if "=applied" in body))
    flags = ("elsewhere", "left", "proved", "withdrawn", "owed", "confirmed", "endorsed")
    more = {"category": "bug", "dismissed": "author", "reason": "Déjà vu --> 100%"}
    summary = SummaryMarker.read(bodies["opened"][-1])
    [claim] = summary.memory.claims
    memory = {
        "mended": summary.memory.read[:1],
        "fixes": {claim.fingerprint: Rewrite(replaces="a\n", replacement="b\n")},
        "tests": {claim.fingerprint: Witness(code="f()\n", error="KeyError", message="'a'")},
    }
    whole = {
        "listed": [Listed(thread.fingerprint, thread.family, "caf%C3%A9.py", 7, "low", True)],
        "memory": dict(summary.memory) | memory,
        **dict.fromkeys(("overflow", "paused", "failed", "partial"), True),
    }
    return [
        str(ThreadMarker(**dict(thread) | dict.fromkeys(flags, True) | more)),
        str(SummaryMarker(**dict(summary) | whole)),
    ]


def _described(body):
    [(kind, marker)] = ((k, found) for k, each in MARKERS.items() if (found := each.read(body)))
    return {"kind": kind, "body": body, "values": marker.model_dump(mode="json", exclude_none=True)}


def _fill_the_other_tables(shop, app):
    shop.run("replay", "--repo", shop.clone("replay"), "--count", 1, **app.store)
    browser = app.dashboard()
    app.site.run("user", "grant", "maya", "acme/shop").check_returncode()
    login = browser.post("/api/auth/login", json={"username": "maya", "password": PASSWORD})
    browser.post("/api/auth/login", json={"username": "dana", "password": "not her password"})
    browser.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
    job = browser.post("/api/analyze", json={"code": PROPOSAL["orders.py"]}).headers["Location"]
    wait_until(lambda: browser.get(job).json()["result"])
    app.site.server.stop()
    database = Database(f"sqlite:///{app.site.home}/nitless.db")
    override = Override("mutable-default", None, "maya")
    Ledger.find(database.engine, name="acme/shop").set_override(override.rule, override)
    with database.transaction() as session:
        session.add(MissingDelivery(guid="lost", id=2**40, sent_at=1.5))
        session.add(SetupLink(digest="0" * 64, expires_at=2.5))
        registration = session.get(Registration, 1)
        registration.private_key, registration.webhook_secret = "its key", "its secret"


def _sampled(scratch, stack):
    hub, model = stack.enter_context(GitHubStandIn(scratch)), stack.enter_context(ModelStandIn())
    # Only under a cap is spending recorded.
    model.environment["NITLESS_TOKENS_PER_DAY"] = "1000000"
    shop = Shop(hub, model, scratch)
    app = App(shop, scratch, stack)
    bodies = _live(shop, app)
    bodies["every field"] = _with_every_field(bodies)
    comments = [{"when": when} | _described(body) for when in bodies for body in bodies[when]]
    yield "comments.json", json.dumps(comments, indent=1) + "\n"
    yield "score.json", shop.run("score", shop.pull.html_url, "--format", "json", *app.options)
    for form in ("jsonl", "csv"):
        yield f"export.{form}", shop.run("export", "acme/shop", "--format", form, **app.store)
    yield "report.json", report_in(scratch / "project")
    _fill_the_other_tables(shop, app)
    with closing(sqlite3.connect(app.site.home / "nitless.db")) as connection:
        yield "database.sql", "".join(f"{line}\n" for line in connection.iterdump())


def main():
    newest = max(SAMPLES.iterdir(), key=lambda each: [*map(int, each.name.split("."))])
    target = SAMPLES / __version__
    if (target / "database.sql").exists():
        raise SystemExit(f"{target} is kept as it is; raise the version first.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        os.environ["NITLESS_HOME"] = f"{scratch}/home"
        samples = dict(_sampled(Path(scratch), stack))
    target.mkdir(exist_ok=True)
    for name in _WRITTEN_BY_PEOPLE if newest != target else ():
        shutil.copy(newest / name, target)
    for name, text in samples.items():
        (target / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
