"""The sentence that opens the overview."""

from types import SimpleNamespace

import pytest

from nitless.outcomes.statistics import Rate
from nitless_webhook.dashboard.verdict import verdict


def judge(addressed=(0, 0), changed=(0, 0), background=0, comments=100, kind="app"):
    figures = SimpleNamespace(
        kind=kind,
        comments=comments,
        pulls=3,
        addressed=Rate.from_counts(*addressed),
        commented_lines_changed=Rate.from_counts(*changed),
        background=Rate.from_counts(background, changed[1]),
    )
    return verdict(figures)


@pytest.mark.parametrize(
    ("facts", "label", "words"),
    [
        ({"comments": 0}, "Nothing to judge", "reviewed 3 pull requests and made no comment"),
        ({"comments": 1}, "Too few to tell", "made 1 comment, and none can be judged"),
        ({"addressed": (9, 9)}, "Too few to tell", "9 of 9 judged comments were addressed"),
        ({"addressed": (9, 10), "changed": (9, 9)}, "Too few to compare", "90% of judged"),
    ],
)
def test_too_little_evidence_is_called_that(facts, label, words):
    said = judge(**facts)

    assert (said.label, said.tone) == (label, "info")
    assert words in said.sentence


@pytest.mark.parametrize(
    ("changed", "background", "label"),
    [
        ((60, 100), 30, "Above the background"),
        # The same rates, from fewer comments.
        ((6, 10), 3, "No clear difference"),
        ((30, 100), 60, "Below the background"),
    ],
)
def test_a_difference_is_claimed_only_when_the_intervals_are_apart(changed, background, label):
    assert judge((95, 100), changed, background).label == label


@pytest.mark.parametrize("kind", ["shadow", "replay"])
def test_what_nobody_saw_is_not_called_addressed(kind):
    sentence = judge((60, 100), (60, 100), 30, kind=kind).sentence

    assert sentence.startswith("60% of judged findings were fixed unprompted")
    assert "comment" not in sentence
