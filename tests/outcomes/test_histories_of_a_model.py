"""No check can be run again for a model's finding, so only the model's word makes it `fixed`."""

import pytest

from nitless.github.markers import ThreadMarker
from tests.github.samples import EXPORT, ROUNDS_DOWN, ROUNDS_UP, STILL_WRONG
from tests.outcomes.stage import APPLY, FILE, HEADER, History, Stage, spelled
from tests.standin.model import defect

pytestmark = pytest.mark.slow

MENDED = EXPORT.replace("total // size", "-(-total // size)")
PADDED = EXPORT.replace("rows = []", "rows, total = [], total + size - 1")
SUPPRESSED = EXPORT.replace(ROUNDS_DOWN, f"{ROUNDS_DOWN}  # noqa")


def of_export(name, outcomes, *steps):
    return History(name, outcomes, list(steps), EXPORT)


CONFIRMED = [
    of_export("mended and confirmed", "fixed", MENDED),
    of_export("mended on another line and confirmed", "fixed", PADDED),
    of_export("confirmed, then shifted", "fixed", MENDED, HEADER + MENDED),
    of_export("confirmed, then reverted", "open ignored", MENDED, EXPORT),
    of_export("confirmed on another line, then reverted", "open ignored", PADDED, EXPORT),
]
FOUND_AGAIN = of_export("edited and found again", "edited ignored", STILL_WRONG)
SUGGESTED = of_export("its suggestion is applied", "applied", APPLY)
HISTORIES = [
    SUGGESTED,
    FOUND_AGAIN,
    *CONFIRMED,
    of_export("left alone", "open ignored"),
    of_export("edited, and the model is silent", "edited", MENDED),
    of_export("mended on another line, and the model is silent", "open ignored", PADDED),
    of_export("suppressed", "rejected", SUPPRESSED),
    of_export("deleted", "removed", {FILE: None}),
]


def lost_page(number, code=EXPORT):
    return defect(f"h{number}/{FILE}", 3, spelled(code.split("\n")[2], number))


def test_each_history_has_its_outcome_before_and_after_the_merge(bot, model, open_pull):
    stage = Stage(bot, open_pull, HISTORIES)
    replaces, replacement = (spelled(line, 0) for line in (ROUNDS_DOWN, ROUNDS_UP))
    fix = {"start_line": 3, "line": 3, "replaces": replaces, "replacement": replacement}
    model.finds(*map(lost_page, range(len(HISTORIES))))
    model.replies["fixes"] = {"fixes": [{"id": 1, "candidates": [fix]}]}
    stage.begin()
    ids = [ThreadMarker.read(stage.threads[HISTORIES.index(h)].body).fingerprint for h in CONFIRMED]

    model.finds(lost_page(HISTORIES.index(FOUND_AGAIN), STILL_WRONG), resolved=ids)
    stage.act(0)
    stage.review()
    model.finds()
    stage.act(1)
    stage.review()
    stage.check("open")

    model.requests.clear()
    stage.pull.repo.commit(stage.pull.branch, {"NEWS": "No review saw this.\n"})
    stage.merge()
    stage.check("merged")
    assert model.requests == []
