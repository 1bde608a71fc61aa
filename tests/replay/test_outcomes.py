import pytest

from nitless.graders import ruff, ty
from nitless.replay import running
from tests.replay.support import DAY, FAULTY, MENDED, SOUND, fates

pytestmark = pytest.mark.slow

UNRELATED = "\n\ndef count(prices):\n    return len(prices)\n"
COMPARES = 'def is_paid(order):\n    return order.state is "paid"\n'


@pytest.mark.parametrize(
    ("faulty", "later", "outcome"),
    [
        (COMPARES, COMPARES.replace(" is ", " == "), "applied"),
        (FAULTY, MENDED, "fixed"),
        (FAULTY, FAULTY.replace("2)", "2)  # noqa: F821"), "rejected"),
        (FAULTY, "RATE = 2\n", "removed"),
        # No check can confirm a fix in a file that no longer parses.
        (FAULTY, SOUND.replace(", 2)", ", 2 2)"), "edited"),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_an_outcome_is_dated_by_the_commit_that_brought_it(history, faulty, later, outcome):
    history.commit()
    fault = history.commit({"shop.py": faulty})
    history.commit({"shop.py": f"# Prices.\n{faulty}"})
    turn = history.commit({"shop.py": f"# Prices.\n{later}"})
    history.commit({"shop.py": f"# Prices, in euros.\n{later}"})

    assert fates(history.scores())[0] == (fault, outcome, turn)
    is_addressed = outcome in ("applied", "fixed")
    assert history.total()["median_seconds_to_fix"] == (2 * DAY if is_addressed else None)


def test_a_reverted_fix_is_no_fix_until_it_is_made_again(history):
    fault = history.with_fault()
    history.commit({"shop.py": MENDED})
    history.commit({"shop.py": MENDED + UNRELATED})
    history.commit({"shop.py": MENDED})
    revert = history.commit({"shop.py": FAULTY})
    assert fates(history.scores())[0] == (fault, "ignored", revert)

    again = history.commit({"shop.py": MENDED})
    assert fates(history.scores())[0] == (fault, "fixed", again)


def test_a_fix_in_another_file_is_not_credited_to_a_later_edit(history, monkeypatch):
    monkeypatch.setattr(running, "GRADERS", (ty.GRADER, ruff.GRADER))
    caller = "from shop import total\n\nprint(total([1], 2))\n"
    history.commit({"shop.py": SOUND})
    fault = history.commit({"till.py": caller})
    fix = history.commit({"shop.py": SOUND.replace("(prices):", "(prices, digits=2):")})
    history.commit({"till.py": f"# The till.\n{caller}"})

    assert fates(history.scores()) == [(fault, "fixed", fix)]
    assert "the fix is elsewhere" in history.report.read_text()


def test_a_finding_follows_its_file_through_renames(history):
    fault = history.with_fault()
    renamed = history.commit({"shop.py": None, "store.py": FAULTY})
    assert fates(history.scores()) == [(fault, "ignored", renamed)]

    fix = history.commit({"store.py": MENDED})
    history.commit({"store.py": None, "market.py": MENDED})
    (score,) = history.scores()
    assert fates([score]) == [(fault, "fixed", fix)]
    assert (score["path"], score["evidence"]["path"]) == ("shop.py", "store.py")


def test_the_same_fault_in_two_files_has_two_fates(history):
    history.commit()
    history.commit({"a.py": FAULTY, "b.py": FAULTY})
    history.commit({"b.py": MENDED})

    outcomes = {score["path"]: score["outcome"] for score in history.scores()}
    assert outcomes == {"a.py": "ignored", "b.py": "fixed"}


def test_a_fault_that_never_left_its_branch_shows_only_commit_by_commit(history):
    history.commit({"shop.py": SOUND})
    history.branch("feature")
    fault, fix = history.commit({"shop.py": FAULTY}), history.commit({"shop.py": MENDED})
    history.merge("feature")

    assert fates(history.scores("--each-commit")) == [(fault, "fixed", fix)]
    assert history.scores() == []


def test_merges_are_taken_whole_or_apart_and_never_counted_twice(history):
    history.commit({"shop.py": SOUND})
    history.branch("feature")
    fault = history.commit({"shop.py": FAULTY})
    merged_fault = history.merge("feature")
    history.branch("mend")
    fix = history.commit({"shop.py": MENDED})
    history.commit({"notes.txt": "Mended.\n"})
    history.git("checkout", "--quiet", "main")
    history.commit({"shop.py": FAULTY + UNRELATED, "other.txt": "Meanwhile.\n"})
    history.commit({"shop.py": FAULTY})
    merged_fix = history.merge("mend")

    assert fates(history.scores()) == [(merged_fault, "fixed", merged_fix)]
    assert fates(history.scores("--each-commit")) == [(fault, "fixed", fix)]
    assert fates(history.scores()) == [(merged_fault, "fixed", merged_fix)]


def test_evidence_is_sought_again_when_merges_are_taken_apart(history):
    fault = history.with_fault()
    history.branch("mend")
    fix = history.commit({"shop.py": MENDED})
    merge = history.merge("mend")

    assert fates(history.scores()) == [(fault, "fixed", merge)]
    assert fates(history.scores("--each-commit")) == [(fault, "fixed", fix)]


def test_stats_and_export_describe_the_replay(history):
    history.commit()
    fault = history.commit({"shop.py": FAULTY})
    fix = history.commit({"shop.py": MENDED})
    history.commit({"shop.py": MENDED.replace("print(sum(", "print(max(")})

    (score,) = history.scores()
    assert score["evidence"]["before"] == "    return round(sum(pirces), 2)\n"
    assert score["evidence"]["after"] == "    return round(sum(prices), 3)\n"
    # The window of both rates ends at the tip, not at the fix.
    assert score["churn"] == {"commented": 1, "background": 0.5}
    assert "undefined-name" in history.run("stats").stdout
    assert history.total()["addressed"]["count"] == 1
    table = history.run("export", "--format", "csv").stdout
    assert fault in table and fix in table
