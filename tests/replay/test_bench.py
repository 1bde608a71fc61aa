import json
from collections import Counter

from bench.replay import sample, write_sample


def test_the_sample_is_seeded_and_holds_the_rare_outcomes():
    outcomes = ["ignored"] * 200 + ["fixed"] * 40 + ["edited"] * 2
    scores = [{"line": line, "outcome": outcome} for line, outcome in enumerate(outcomes)]

    drawn = sample(scores)
    assert Counter(each["outcome"] for each in drawn) == {"ignored": 24, "fixed": 24, "edited": 2}
    assert drawn == sample(scores)


def test_the_labeller_is_not_shown_the_outcome(history, tmp_path):
    fault = history.with_fault()
    write_sample([score | {"tip": fault} for score in history.scores()], tmp_path / "sample.json")

    (question,) = json.loads((tmp_path / "sample.json").read_text())
    (answer,) = json.loads((tmp_path / "sample.outcomes.json").read_text())
    assert (question["commit"], question["path"], question["line"]) == (fault, "shop.py", 3)
    assert question.keys() & answer.keys() == {"id"}
    assert answer["outcome"] == "ignored"
