"""Where every conversation must be resolved before a merge."""

import re

import pytest

from tests.busy.team import GREEN, RED, only_the_app
from tests.github.samples import CLEAN, EXPORT, LOST_PAGE, undefined

pytestmark = pytest.mark.slow


def test_fixed_threads_are_resolved_once_and_only_with_the_permission(team):
    team.configure("resolve_threads = true")
    pull, _ = team.open({f"{name}.py": undefined(name) for name in "abc"})
    a, b, c = sorted(team.threads(pull), key=lambda thread: thread.path)

    check = team.push(pull, {"a.py": CLEAN})
    assert (check.state, a.resolved_by, a.body[:8]) == (GREEN, None, "Fixed in")
    assert all("contents: write" in text for text in (check.text, team.summary(pull)))

    team.allow_writing_contents()
    team.push(pull, {"b.py": CLEAN})
    assert [each.resolved_by for each in (a, b, c)] == [team.login, team.login, None]
    assert "contents: write" not in team.summary(pull)

    b.resolved_by = None
    team.push(pull, {"a.py": undefined("a")})
    assert [each.resolved_by for each in (a, b, c)] == [team.login, None, None]
    assert (len(team.threads(pull)), "2 open" in team.summary(pull)) == (3, True)


@only_the_app
def test_the_call_for_a_permission_ends_when_a_person_resolves_the_thread(team):
    team.configure("resolve_threads = true")
    pull, _ = team.open()
    team.push(pull, {"cart.py": f"{CLEAN}TAX = 1\n"})
    assert "contents: write" in team.summary(pull)

    pull.resolve_thread(team.threads(pull)[0])

    assert "contents: write" not in team.rerun(pull).text + team.summary(pull)


def test_summary_mode_opens_no_thread_and_a_collaborator_clears_a_finding_by_id(team):
    team.configure('mode = "summary"\nfail_on = "high"')
    pull, check = team.open()
    assert (check.state, pull.reviews) == (RED, [])
    assert "`shipping`" in team.summary(pull)
    [name] = re.findall(r"ID `(\w+)`", team.summary(pull))

    team.say(pull, "dana", f"/nitless ignore {name} It is mine.")
    team.say(pull, "maya", f"/nitless ignore {'0' * 16}")
    refused, unknown = team.replies(pull)
    assert ("write access" in refused, "no finding" in unknown) == (True, True)
    assert team.after_command(pull).state == RED

    team.say(pull, "maya", f"/nitless ignore {name} It is injected.")
    assert team.after_command(pull).state == GREEN
    moved = "TAX = 1\n" + team.repo.read(pull.head_sha, "cart.py").decode()
    assert (team.push(pull, {"cart.py": moved}).state, pull.reviews) == (GREEN, [])
    assert "dismissed by a maintainer" in team.summary(pull)


def test_what_was_resolved_or_rebutted_is_not_repeated_and_still_counts(team):
    team.configure('fail_on = "high"')
    pull, _ = team.open({"a.py": undefined("resolved", "rebutted")})
    resolved, rebutted = team.threads(pull)
    pull.resolve_thread(resolved)
    team.say(pull, "dana", "/nitless ignore It is injected.", rebutted)

    check = team.push(pull, {"a.py": undefined("rebutted", "resolved")}, parent="main")
    assert (check.state, team.threads(pull)) == (RED, [resolved, rebutted])
    assert (resolved.resolved_by, rebutted.body[:19]) == ("maya", "Dismissed by `dana`")


def test_a_push_that_only_fixes_comments_opens_no_thread_on_unchanged_code(team, model):
    team.operate(**model.environment)
    team.allow_writing_contents()
    pull, _ = team.open({"export.py": EXPORT.replace("return rows", "return rowz")})
    [thread] = team.threads(pull)
    model.finds(LOST_PAGE)

    team.push(pull, {"export.py": EXPORT})
    assert (team.threads(pull), thread.body[:8]) == ([thread], "Fixed in")
    assert "The last partial page" in team.summary(pull)
    assert thread.resolved_by is None, "resolving is opt-in"

    team.push(pull, {"pay.py": undefined("fee")})
    assert team.places(pull) == [("export.py", 5), ("pay.py", 2)]
