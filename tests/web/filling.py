"""A store with believable data, written as the App and a replay write it."""

import hashlib
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from sqlalchemy import select

from nitless.config import Settings
from nitless.finding import Proof, Skipped, Suggestion, Verdict
from nitless.outcomes.ledger import Ledger, shadow_of
from nitless.outcomes.reviewed import Coverage, KeptFinding, Reviewed
from nitless.outcomes.score import ADDRESSED, Churn, Evidence, Outcome, Score
from nitless.store.app_tables import Job, JobState
from nitless.store.score_tables import ProjectKind, Review
from nitless_webhook.projects import scope_of
from nitless_webhook.receiver.intake import HANDLED, record
from nitless_webhook.receiver.payloads import Envelope, Incoming, Payload

INSTALLATION = 7
REPOSITORIES = {"acme/shop": 101, "acme/blog": 102, "acme/new": 103}
# In acme/shop: the pull request with one of everything, and two that got no review.
SHOWCASE, SKIPPED, FAILED = 40, 41, 42
MUTED = "is-literal"
CODE = '''def total(cart, coupons=[]):
    """In cents, after discounts."""
    amount = sum(item.price * item.count for item in cart.items)
{line}
        amount -= discount(amount, coupons)
    return amount
'''
# By family: the rule, severity, message, flagged line, and the outcomes that it tends to have.
RULES = {
    "undefined-name": (
        *("ruff/F821", "high", "`coupon` is not defined, so this raises `NameError`."),
        *("    if coupon:", ["applied", "applied", "fixed", "fixed", "edited"]),
    ),
    "model-bug": (
        *("model/bug", "medium", "A cart of exactly 5,000 cents no longer gets its discount."),
        *("    if amount > 5000:", ["fixed", "applied", "ignored", "removed", "open"]),
    ),
    MUTED: (
        *("ruff/F632", "medium", "`is` compares identity, so this can be false for equal text."),
        *('    if cart.kind is "retail":', ["rejected"]),
    ),
}
TITLES = ("Apply coupons at checkout", "Round totals to cents", "Cache the price list", "Tidy up")
_MENDED = "    if coupons:\n"


@dataclass(frozen=True)
class Filled:
    """Ids of projects. `shadow` is the twin of `shop`, and `new` has no review yet."""

    shop: int
    blog: int
    new: int
    shadow: int
    replay: int


def sha(*facts):
    return hashlib.sha1(ascii(facts).encode()).hexdigest()


def a_finding(family="undefined-name", path="shop/cart.py", **fields):
    rule, severity, message, line, _ = RULES[family]
    usual = {
        "fingerprint": sha(family, path)[:16],
        "rule": rule,
        "family": family,
        "category": "bug",
        "severity": severity,
        "confidence": 0.9,
        "inline": not fields.get("withheld"),
        "path": path,
        "start_line": 14,
        "line": 14,
        "message": message,
        "explanation": "Checkout calls `total` for every cart, so any order can reach this line.",
        "suggestion": Suggestion(14, 14, _MENDED, ("parses", "regraded")),
        "code": CODE.format(line=line),
        "code_line": 11,
    }
    return KeptFinding(**usual | fields)


def score_of(finding, outcome, at, pull=None, name="acme/shop", **fields):
    """`pull` is None in a replay."""
    is_changed = outcome in (*ADDRESSED, Outcome.EDITED)
    before = finding.code.splitlines(keepends=True)[3] if finding.code else ""
    own_fix = "    if coupons and amount >= 5000:\n"
    evidence = Evidence(
        why="The code changed." if is_changed else "The flagged lines are as they were.",
        commit=sha(at, "later"),
        before=before,
        after=(_MENDED if outcome == "applied" else own_fix) if is_changed else before,
        path=finding.path,
        line=finding.line,
        **({"by": "maya", "reason": "We intern these."} if outcome == "rejected" else {}),
    )
    number = int(sha(name, pull, finding.fingerprint)[:7], 16)
    thread = {"id": number, "url": f"https://github.com/{name}/pull/{pull}#discussion_r{number}"}
    usual = {
        "pull": pull,
        "commit": sha(at),
        "created_at": at,
        "outcome": outcome,
        "lesson": outcome if pull and outcome in (*ADDRESSED, "rejected", "ignored") else None,
        "is_final": outcome != "open",
        "addressed_at": at + timedelta(minutes=number % 300) if outcome in ADDRESSED else None,
        "churn": Churn(commented=is_changed, background=number % 40 / 100),
        "evidence": evidence,
    }
    return Score(**finding.model_dump() | usual | (thread if pull else {}) | fields)


def add_review(ledger, subject, title, findings, scores, at, seconds=4.2, tokens=3000, **coverage):
    head = subject if len(str(subject)) == 40 else sha(at)
    review = Review(
        head=head, created_at=at.timestamp(), seconds=seconds, tokens=tokens, report="{}"
    )
    kept = Reviewed(
        Coverage(base=sha("base"), **coverage),
        [(finding, "") for finding in findings],
        "`.nitless.toml` on `main`",
    )
    settings = Settings(max_comments=8, exclude=["vendor/"])
    ledger.record(str(subject), scores, settings, review, kept, title)


def ledger_of(database, name, kind=ProjectKind.APP):
    scope = scope_of(INSTALLATION, REPOSITORIES[name])
    if kind == ProjectKind.SHADOW:
        scope, own_name = shadow_of(scope), shadow_of(name)
    ids = {"installation_id": INSTALLATION, "repository_id": REPOSITORIES[name]}
    return Ledger.open(database.engine, scope, own_name if kind == "shadow" else name, kind, **ids)


def deliver(database, event, action, name=None, pull=None, **more):
    body = {"action": action, "installation": {"id": INSTALLATION}} | more
    if name:
        body["repository"] = {"id": REPOSITORIES[name], "full_name": name}
    if pull:
        body["pull_request"] = {"number": pull}
    payload = Payload.model_validate(body) if (event, action) in HANDLED else None
    incoming = Incoming(str(uuid4()), event, action, payload, Envelope.model_validate(body))
    with database.transaction() as session:
        record(session, [incoming])


def fill(database):
    listed = [{"id": id_, "full_name": name} for name, id_ in REPOSITORIES.items()]
    deliver(database, "installation", "created", repositories=listed)
    shop, blog, new = (ledger_of(database, name) for name in REPOSITORIES)
    shadow = ledger_of(database, "acme/shop", ProjectKind.SHADOW)
    url = "https://github.com/acme/legacy"
    replay = Ledger.open(database.engine, "replay legacy", "legacy", ProjectKind.REPLAY, url=url)
    now, chance = datetime.now(UTC), random.Random(1)
    _add_history(shadow, range(1, 5), now - timedelta(days=70), chance)
    _add_history(shop, range(16, SHOWCASE), now - timedelta(days=1), chance)
    _add_history(blog, range(1, 7), now - timedelta(days=2), chance)
    _add_history(replay, range(1, 9), now - timedelta(days=200), chance)
    _add_showcase(shop, now)
    _add_jobs(database)
    return Filled(*(each.project.id for each in (shop, blog, new, shadow, replay)))


def _add_history(ledger, numbers, until, chance):
    kind, name = ledger.project.kind, ledger.project.name.split()[0]
    for number in numbers:
        at = until - timedelta(hours=55 * (numbers[-1] - number))
        families = chance.sample(list(RULES), chance.choice([0, 1, 2, 2, 3]))
        findings = [a_finding(family) for family in families]
        pull = None if kind == ProjectKind.REPLAY else number
        unseen = {} if kind == ProjectKind.APP else {"lesson": None, "id": None, "url": ""}
        scores = [
            score_of(f, chance.choice(RULES[f.family][-1]), at, pull, name, **unseen)
            for f in findings
        ]
        cost = chance.uniform(2, 12), chance.randrange(1000, 9000)
        add_review(ledger, pull or sha(at), chance.choice(TITLES), findings, scores, at, *cost)


def _add_showcase(ledger, now):
    proof = Proof(
        verdict=Verdict.REPRODUCED,
        test="def test_discount():\n    assert total(cart_of(5000), [TEN_PERCENT]) == 4500\n",
        failure="AssertionError: assert 5000 == 4500",
        passes="base",
        detail="A test fails at head and passes at the base.",
    )
    undefined, boundary = a_finding(), a_finding("model-bug", "shop/prices.py", proof=proof)
    muted = a_finding(MUTED, withheld="muted", learned=True, suggestion=None)
    first, second = now - timedelta(hours=5), now - timedelta(hours=2)
    scores = [score_of(each, "open", first, SHOWCASE) for each in (undefined, boundary)]
    gaps = {
        "complete": False,
        "failures": [Skipped("pylint", "ran past its time limit")],
        "skipped": [Skipped("logo.png", "is binary")],
    }
    add_review(ledger, SHOWCASE, TITLES[0], [undefined, boundary, muted], scores, first, **gaps)
    scores[0] = score_of(undefined, "fixed", first, SHOWCASE)
    add_review(ledger, SHOWCASE, TITLES[0], [boundary, muted], scores, second, model="gpt-5")


def _add_jobs(database):
    endings = {
        SHOWCASE: (JobState.DONE, "2 findings", 1),
        SKIPPED: (JobState.DONE, "It is a draft. A maintainer can comment `/nitless review`.", 1),
        FAILED: (JobState.FAILED, "GitHub answered 502; try again later.", 6),
    }
    for number in (*endings, 43):
        deliver(database, "pull_request", "opened", "acme/shop", number)
    deliver(database, "pull_request", "assigned", "acme/shop", SKIPPED)
    with database.transaction() as session:
        for job in session.scalars(select(Job).where(Job.number.in_(endings))):
            job.state, job.note, job.attempts = endings[job.number]
            job.has_reviewed = job.number == SHOWCASE
            job.seconds = 4.2 if job.state == JobState.DONE else None
