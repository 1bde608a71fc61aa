"""Where comments go. The stand-in's own diff and rules are the judge."""

import random

import pytest

from nitless.change.hunks import parse_patch
from nitless.finding import Suggestion
from nitless.github.anchors import anchor_for
from tests.github.samples import finding
from tests.standin.anchors import Placement, place

# Lines 1 to 4 with a removal before line 3, and lines 20 to 21.
HUNKS = parse_patch("@@ -1,4 +1,4 @@\n a\n b\n-c\n+C\n d\n@@ -20,1 +20,2 @@\n t\n+u")
AWKWARD = ["", "-- x", "++ y", "@@ -1 +1 @@", "\\ z", "a\rb", "\f", "\u2028", "é", "diff --git a b"]


@pytest.mark.parametrize(
    ("lines", "fix", "expected"),
    [
        ((3, 3), None, (3, 3, False)),
        ((2, 4), None, (2, 4, False)),
        ((4, 20), None, (4, 4, False)),
        ((18, 21), None, (21, 21, False)),
        ((5, 19), None, None),
        ((3, 3), (3, 4), (3, 4, True)),
        ((3, 3), (2, 3), (3, 3, False)),
        ((4, 4), (4, 5), (4, 4, False)),
        ((3, 3), (20, 21), (3, 3, False)),
    ],
    ids=[
        "one line",
        "a range",
        "a range over two hunks",
        "a range that starts outside",
        "outside the diff",
        "a fix widens it",
        "a fix across a removed line",
        "a fix that leaves the hunk",
        "a fix somewhere else",
    ],
)
def test_an_anchor_stays_in_one_hunk_and_carries_only_a_fix_that_applies(lines, fix, expected):
    suggestion = fix and Suggestion(*fix, "new\n")

    anchor = anchor_for(finding(start_line=lines[0], line=lines[1], suggestion=suggestion), HUNKS)

    assert (anchor and (anchor.start_line, anchor.line, bool(anchor.suggestion))) == expected


def random_versions(rng):
    old = [rng.choice(AWKWARD) if rng.random() < 0.2 else f"old {n}" for n in range(40)]
    new = old = old[: rng.choice([0, 1, 40, 40, 40])]
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(new))
        added = rng.choices([*AWKWARD, "new"], k=rng.randint(0, 3))
        new = [*new[:at], *added, *new[at + rng.randint(0, 3) :]]
    ending = rng.choice(["\n", "\r\n"])
    return [ending.join(lines) + rng.choice([ending, ""]) for lines in (old, new)]


def random_span(rng, near):
    first = max(1, near + rng.randint(-2, 2))
    return first, first + rng.choice([0, 0, 1, 3, 12])


@pytest.mark.parametrize("seed", range(3))
def test_github_accepts_every_anchor_and_no_line_of_the_diff_goes_without(open_pull, seed):
    rng = random.Random(seed)
    versions = {f"file{n}.py": random_versions(rng) for n in range(40)}
    pull = open_pull(*({path: pair[side] for path, pair in versions.items()} for side in (1, 0)))
    kinds = set()

    for file in pull.diff().files:
        hunks = parse_patch(file.patch or "")
        for near in range(1, 50):
            first, last = random_span(rng, near)
            fix = rng.choice([None, Suggestion(*random_span(rng, near), "new\n")])
            wanted = finding(path=file.path, start_line=first, line=last, suggestion=fix)
            anchor = anchor_for(wanted, hunks)
            kinds.add(anchor and (anchor.start_line < anchor.line, bool(anchor.suggestion)))
            if not anchor:
                assert not file.row_at("RIGHT", first)
                assert not file.row_at("RIGHT", last)
                continue
            place(pull, pull.head_sha, Placement(**anchor.as_request()))
            if anchor.suggestion:
                top, bottom = (file.row_at("RIGHT", n) for n in (anchor.start_line, anchor.line))
                assert bottom.position - top.position == fix.line - fix.start_line

    assert len(kinds) == 5
