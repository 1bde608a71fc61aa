"""Shadow mode: reviewed and scored, and nobody sees a comment."""

import json

from nitless.outcomes.ledger import Ledger, shadow_of
from tests.busy.team import NEUTRAL, only_the_app
from tests.cli.support import nitless
from tests.github.fixtures import writes
from tests.github.samples import undefined


def test_nothing_is_posted_or_fails_and_the_close_is_scored(team, hub, tmp_path):
    team.configure('mode = "shadow"\nfail_on = "low"')
    pull, check = team.open({"a.py": undefined("fee"), "b.py": undefined("tax")})
    assert (check.state == NEUTRAL) if team.is_app else (team.outcome.annotations == [])
    assert (check.passes, "`fee`" in check.text, "hadow" in check.text) == (True, True, True)

    team.say(pull, "dana", "/nitless help")
    assert team.push(pull, {"a.py": "fee = 1\n\n\n" + undefined("fee")}).passes
    pull.merge()
    check = team.announce(pull, "closed")

    posted = [r.path for r in writes(hub.requests)]
    assert [p for p in posted if "check-runs" not in p and "access_tokens" not in p] == []
    if not team.is_app:
        assert "Fixed: `fee`" in check.text
        assert "Ignored: `tax`" in check.text
        return

    def stats(origin):
        url = team.service.database.engine.url.render_as_string()
        arguments = ("stats", "acme/shop", f"--from={origin}", "--format=json")
        return json.loads(nitless(tmp_path, *arguments, NITLESS_DATABASE_URL=url).stdout)["total"]

    shadow = stats("shadow")
    assert (shadow["comments"], shadow["addressed"]["count"]) == (2, 1)
    assert stats("store")["comments"] == 0


@only_the_app
def test_code_that_leaves_the_change_with_another_base_is_not_scored_as_fixed(team):
    team.configure('mode = "shadow"')
    pull, _ = team.open()
    team.repo.set_branch("lower", pull.head_sha)
    team.repo.commit(pull.branch, {"pay.py": "FEE = 1\n"})

    team.send(*pull.retarget("lower"))

    ledger = Ledger.find(team.service.database.engine, name=shadow_of("acme/shop"))
    assert [score.outcome for score in ledger.scores()] == ["open"]


@only_the_app
def test_leaving_shadow_mode_posts_what_still_stands(team):
    team.configure('mode = "shadow"')
    pull, _ = team.open()
    team.configure("")

    team.rerun(pull)

    assert team.places(pull) == [("cart.py", 2)]
