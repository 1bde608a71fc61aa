"""What `Learned` makes of scores."""

import pytest

from bench import learning as simulation
from nitless.config import Settings
from nitless.finding import Category, Severity
from nitless.outcomes.learning import Learned
from tests.learning.support import NOW, OF_THE_MODEL, PAGES, a_score, several
from tests.reports.support import a_finding


def withholds(scores, settings=None, pull=None, **fields):
    usual = {"rule": "ruff/F632", "family": "is-literal", "severity": Severity.MEDIUM}
    finding = a_finding(**usual | fields)
    return Learned(scores, NOW, pull).withholds(finding, Settings(**settings or {}))


HISTORIES = {
    "three rejected": (False, several(3)),
    "four rejected": (True, several(4)),
    "six ignored": (False, several(6, "ignored")),
    "seven ignored": (True, several(7, "ignored")),
    "ignored, but endorsed": (False, several(10, "ignored", endorsed=True)),
    "all on two pull requests": (False, several(25, pull=1) + several(25, pull=2)),
    "one fixed among five": (False, several(1, "fixed", days_ago=1) + several(4)),
    "one fixed among six": (True, several(1, "fixed", days_ago=1) + several(5)),
    "once liked": (True, several(50, "fixed", days_ago=9) + several(9)),
    "one a month": (True, [a_score(days_ago=30 * n) for n in range(5)]),
    "one a year": (False, [a_score(days_ago=365 * n) for n in range(10)]),
    "two months ago": (True, several(4, days_ago=60)),
    "last season": (False, several(10, days_ago=91)),
    "a retrial was fixed": (False, several(9, days_ago=1) + several(1, "fixed")),
    "no collaborator behind it": (False, several(100, lesson=None)),
    "of another rule": (False, several(10, family="mutable-default")),
}


@pytest.mark.parametrize(("is_muted", "scores"), HISTORIES.values(), ids=HISTORIES)
def test_what_mutes_a_rule(is_muted, scores):
    assert withholds(scores) == is_muted
    assert ("is-literal" in Learned(scores, NOW).mutes()) == is_muted


@pytest.mark.parametrize(
    ("settings", "is_muted"),
    [
        ({"learn": False}, False),
        ({"enable": ["is-literal"]}, False),
        ({"enable": ["ruff/F632"]}, False),
        ({"enable": ["mutable-default"]}, True),
        ({"paths": [{"match": "a.py", "enable": "is-literal"}]}, False),
        ({"paths": [{"match": "b.py", "enable": "is-literal"}]}, True),
        ({"fail_on": "medium"}, False),
        ({"fail_on": "high"}, True),
        ({"paths": [{"match": "a.py", "fail_on": "low"}]}, False),
    ],
    ids=str,
)
def test_settings_outrank_what_was_learned(settings, is_muted):
    assert withholds(several(10), settings) == is_muted


@pytest.mark.parametrize("kind", [{}, OF_THE_MODEL], ids=["a rule's", "the model's"])
def test_a_grave_security_finding_is_never_muted(kind):
    scores, security = several(10, **kind), kind | {"category": Category.SECURITY}
    muted = [each for each in Severity if withholds(scores, severity=each, **security)]
    assert muted == [Severity.LOW, Severity.MEDIUM]


def test_every_tenth_pull_request_is_a_retrial():
    shown = [n for n in range(1, 51) if not withholds(several(10), pull=n)]
    assert shown == list(range(shown[0], 51, 10))
    assert shown[0] <= 10


def test_a_model_finding_is_withheld_only_if_it_resembles_several_rejected_ones():
    alike = OF_THE_MODEL | {"message": "The last partial page of orders is not exported."}
    unlike = OF_THE_MODEL | {"message": "The lock is never released."}
    three = several(3, **OF_THE_MODEL)
    assert withholds(three, **alike)
    assert not withholds(three, **unlike)
    assert not withholds(three[:2], **alike)
    assert not withholds(several(10, pull=1, **OF_THE_MODEL), **alike)
    assert not withholds(several(10, "ignored", **OF_THE_MODEL), **alike)
    assert not withholds(several(1, "fixed", days_ago=1, **OF_THE_MODEL) + three, **alike)


def test_each_withheld_kind_of_model_finding_is_named_once():
    once = a_score(**OF_THE_MODEL | {"message": "The lock is never released."})
    learned = Learned([*several(6, **OF_THE_MODEL), once], NOW)
    [(example, record)] = learned.model_mutes()
    assert (example.message, len(record.scores), learned.mutes()) == (PAGES, 6, {})


def test_only_the_latest_reasons_of_collaborators_about_the_model_are_passed_on():
    scores = [a_score(days_ago=20 - n, reason=f"No. {n}", **OF_THE_MODEL) for n in range(12)]
    scores += [a_score(reason="A stranger's", lesson="ignored", **OF_THE_MODEL)]
    scores += [a_score(reason="About a rule"), a_score(**OF_THE_MODEL)]
    assert Learned(scores, NOW).reasons() == [(PAGES, f"No. {n}") for n in range(2, 12)]


def test_simulated_teams_are_soon_left_alone_and_keep_their_useful_rules():
    courses = [simulation.simulate(seed, simulation.REJECTS) for seed in range(10)]
    assert max(course.comments_until_quiet for course in courses) <= 10
    assert sum(course.useful_rules_muted for course in courses) == 0
    assert all(course.pulls_until_back is not None for course in courses)
