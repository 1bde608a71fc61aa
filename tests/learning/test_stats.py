"""`nitless stats`."""

import json
import os
from datetime import timedelta

import pytest

from nitless.outcomes.score import Churn
from nitless.outcomes.statistics import Rate
from nitless.store.score_tables import Review
from tests.cli.support import nitless, refusal
from tests.github.fixtures import writes
from tests.learning.support import NOW, OF_THE_MODEL, PAGES, a_score, several, store
from tests.learning.team import UNWANTED, USEFUL, Team
from tests.project import run_program
from tests.reports.support import tokens

HOSTILE = "a | b \\| `c|d` `e\\|f` @maya <img src=x> [x](//evil.example) \x1b[2J"


@pytest.fixture
def stats(tmp_path):
    def stats(*arguments, form="json", **variables):
        done = nitless(tmp_path, "stats", *arguments, "--format", form, **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if form == "json" else done.stdout

    return stats


@pytest.fixture
def history():
    useful = {"family": "comparison-without-effect", "is_final": True, "days_ago": 40}
    useful["churn"] = Churn(commented=1, background=0.25)
    mended = useful | {"addressed_at": NOW - timedelta(days=40, hours=-3)}
    scores = several(9, "applied", **mended) + several(6, "fixed", **mended)
    scores += [a_score(outcome, **useful) for outcome in ("edited", "ignored", "removed")]
    scores += several(4, reason="We intern these.") + several(2, "open")
    scores += several(3, reason="Totals are whole pages.", model="scripted", **OF_THE_MODEL)
    store(scores, review=Review(head="a" * 40, seconds=1, tokens=30_000, report="{}"))


@pytest.mark.parametrize(
    ("count", "of", "low", "high"),
    [(81, 263, 0.255, 0.366), (15, 148, 0.062, 0.160), (0, 20, 0, 0.161), (1, 29, 0.006, 0.172)],
)
def test_the_interval_is_wilsons(count, of, low, high):
    rate, opposite = Rate.from_counts(count, of), Rate.from_counts(of - count, of)
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=0.0011)
    assert (opposite.low, opposite.high) == pytest.approx((1 - high, 1 - low), abs=0.0011)


def test_a_handful_of_comments_gets_no_rate():
    assert str(Rate.from_counts(9, 9)) == "too few to rate (9 of 9; 70 to 100%)"
    assert str(Rate.from_counts(5, 10)) == "50% (5 of 10; 24 to 76%)"
    assert str(Rate.from_counts(0, 0)) == "no data"


def test_rates_have_the_right_denominators(history, stats):
    document = stats("ACME/shop")

    total = document["total"]
    rates = {name: (v["count"], v["of"]) for name, v in total.items() if "of" in _keys(v)}
    assert (document["version"], document["from"], total["comments"]) == (1, "store", 27)
    assert rates == {
        "addressed": (15, 24),
        "applied": (9, 24),
        "rejected": (7, 24),
        "commented_lines_changed": (18, 18),
        "background": (4.5, 18),
    }
    assert (total["median_seconds_to_fix"], total["tokens_per_addressed"]) == (3 * 3600, 2000)
    assert list(document["by_rule"]) == ["comparison-without-effect", UNWANTED, "model-bug"]
    assert list(document["by_source"]) == ["ruff", "model"]
    assert list(document["by_model"]) == ["none", "scripted"]
    assert [month["comments"] for month in document["by_month"].values()] == [18, 9]
    assert stats("acme/shop", "--days", 7)["total"]["comments"] == 9


def _keys(value):
    return value if isinstance(value, dict) else ()


def test_mutes_come_with_their_evidence(history, stats):
    rule, kind = stats("acme/shop")["mutes"]

    assert (rule["rule"], rule["like"], rule["overridden"]) == (UNWANTED, None, False)
    assert [each["reason"] for each in rule["evidence"]] == ["We intern these."] * 4
    assert (kind["rule"], kind["like"], len(kind["evidence"])) == ("model-bug", PAGES, 3)


@pytest.mark.parametrize(
    ("fields", "settings", "why"),
    [
        ({}, {"enable": [UNWANTED]}, "`enable` names the rule"),
        ({}, {"learn": False}, "`learn` is off"),
        ({}, {"fail_on": "medium"}, "they reach `fail_on`"),
        ({"category": "security", "severity": "high"}, {}, "learning never hides"),
    ],
)
def test_a_rule_that_stays_on_is_not_called_muted(stats, fields, settings, why):
    store(several(5, **fields), **settings)
    assert f"would be withheld, but {why}" in stats("acme/shop", form="text")


def test_the_text_fits_80_columns_with_no_name_or_link_broken(history):
    text = run_program("nitless", "stats", "acme/shop", COLUMNS="80").stdout

    rows = [line.split() for line in text.splitlines()]
    assert max(map(len, text.splitlines())) <= 80
    assert ["comparison-without-effect", "17", "88%", "53%", "0%", "100%", "25%"] in rows
    assert [UNWANTED, "4", "0/4", "0/4", "4/4", "-", "-"] in rows
    assert f'Model findings like "{PAGES}" are withheld' in " ".join(text.split())
    assert text.count("#discussion_r") == 7


def test_text_from_a_repository_stays_text(stats):
    store(several(3, reason=HOSTILE, model=HOSTILE, **OF_THE_MODEL | {"message": HOSTILE}))

    found = tokens(stats("acme/shop", form="markdown"))

    assert not {"link_open", "image", "html_inline", "html_block"} & {t.type for t in found}
    assert sum("[2J" in token.content for token in found) == 4
    assert not any("@maya" in token.content for token in found if token.type == "text")
    assert "\x1b" not in stats("acme/shop", form="text")


def test_markdown_has_a_table_for_each_grouping_that_says_something(history, stats):
    text = stats("acme/shop", form="markdown")

    headers = [line.split()[1] for line in text.splitlines() if "| Judged |" in line]
    assert headers == ["Rule", "Source", "Model", "Month"]
    assert "| comparison-without-effect | 17 of 18 | 88% (66-97%) |" in text


def test_github_alone_gives_outcomes_and_mutes_and_is_only_read(hub, repo, bot, stats):
    assert "0 comments, from GitHub" in stats("acme/shop", form="text", **bot.environment)
    team = Team(repo, lambda pull, action: bot.handle("pull_request", pull.event(action)))
    for _ in range(4):
        team.finish(team.propose())
    earlier = len(hub.requests)

    document = stats(repo.clone_url, **bot.environment)

    outcomes = {name: n for name, n in document["total"]["outcomes"].items() if n}
    assert (document["from"], outcomes) == ("github", {"rejected": 4, "fixed": 4})
    assert document["by_rule"][USEFUL]["commented_lines_changed"]["count"] == 4
    assert [mute["rule"] for mute in document["mutes"]] == [UNWANTED]
    assert writes(hub.requests[earlier:]) == []

    for comment in (c for pull in repo.pulls.values() for c in pull.review_comments):
        comment.created_at = comment.updated_at = comment.created_at - 10 * 86_400
    store([])
    recent = stats("acme/shop", "--days=2", "--from=github", **bot.environment)
    assert (recent["total"]["comments"], len(recent["mutes"])) == (0, 1)


@pytest.mark.parametrize("command", ["stats", "export"])
@pytest.mark.parametrize(
    ("arguments", "variables", "remedy"),
    [
        (["shop"], {}, "write OWNER/NAME"),
        ([os.fsdecode(b"acme/\xff")], {}, "write OWNER/NAME"),
        (["acme/shop", "--repo=."], {}, "Name the repository once"),
        (["acme/shop", "--from=store"], {}, "The store has nothing of acme/shop"),
        (["acme/shop"], {"GITHUB_TOKEN": ""}, "set GITHUB_TOKEN"),
        (["acme/missing"], {}, "check the address"),
        (["acme/shop", "--app=a b"], {}, "--app takes"),
        (["acme/shop", "--days=0"], {}, "--days"),
        (["acme/shop", "--format=xml"], {}, "--format"),
        (["acme/shop"], {"NITLESS_DATABASE_URL": "nonsense"}, "NITLESS_DATABASE_URL"),
        (["acme/shop"], {"NITLESS_DATABASE_URL": "sqlite:///typo.db"}, "NITLESS_DATABASE_URL"),
        ([], {}, "git repository"),
    ],
    ids=ascii,
)
def test_bad_input_gets_one_line_with_the_remedy(
    tmp_path, bot, command, arguments, variables, remedy
):
    done = nitless(tmp_path, command, *arguments, **bot.environment | variables)
    assert remedy in refusal(done)


def test_a_clone_is_known_by_its_origin(project):
    assert "has no origin" in refusal(nitless(project.directory, "stats"))
    project.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    store(several(2))
    store(several(3), "acme/blog")
    done = nitless(project.directory, "stats", "--from=store")
    assert done.stdout.startswith("acme/shop: 2 comments, from the store.")


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/nitless.db").write_text("Not a database. " * 100)
    done = nitless(tmp_path, "stats", "acme/shop", "--from=store")
    assert (done.returncode, done.stdout) == (3, "")
    assert "Cannot use the store" in done.stderr
