"""Where a line of the base is at head, for seeded random edits and for a few by design."""

import random

import pytest

from nitless.change.reading import compared
from nitless.change.tracking import Fate, Tracked, Tracker
from nitless.finding import Place

pytestmark = pytest.mark.xdist_group("tracking")

# Lines that repeat, or that a careless reader would split or take for part of a patch.
FILLER = ["", "pass", "else:", "\f", "a\rb", "\u2028", "--- a/x", "+++ b/x", "@@ -1 +1 @@", "\\ No"]


def random_versions(seed):
    chance = random.Random(seed)

    def some_lines(most):
        return [
            chance.choice([chance.choice(FILLER), f"unique_{chance.getrandbits(64)} = 1"])
            for _ in range(chance.randint(0, most))
        ]

    old = some_lines(40)
    new = list(old)
    for _ in range(chance.randint(0, 5)):
        start = chance.randint(0, len(new))
        block = slice(start, start + chance.randint(0, 5))
        taken, new[block] = new[block], some_lines(3)
        if chance.random() < 0.5:
            target = chance.randint(0, len(new))
            new[target:target] = taken
    ending = chance.choice(["\n", "\r\n"])
    return tuple((ending.join(side) + chance.choice(["", ending])).encode() for side in (old, new))


@pytest.fixture(scope="module")
def files():
    """Each is named after its seed."""
    return compared({(f"{n}.txt", f"{n}.txt"): random_versions(n) for n in range(400)})


def journeys(file):
    tracker = Tracker([file])
    for number, text in enumerate(file.old.lines, 1):
        yield text, tracker.follow(Place(file.old_path, number))


def test_the_edits_turn_the_old_file_into_the_new(files):
    for file in files:
        lines = list(file.old.lines)
        for edit in reversed(file.edits):
            replacement = [file.new.lines[number - 1] for number in edit.added]
            lines[edit.removed.start - 1 : edit.removed.stop - 1] = replacement
        assert lines == file.new.lines, file.path


def test_kept_lines_are_exactly_those_not_added_and_stay_in_order(files):
    for file in files:
        kept = [(to.place.line, text) for text, to in journeys(file) if to.fate == Fate.KEPT]
        expected = [row for row in enumerate(file.new.lines, 1) if row[0] not in file.added_lines]
        assert kept == expected, file.path


def test_a_distinctive_line_that_survives_is_found_wherever_it_went(files):
    fates = set()
    for file in files:
        for text, to in journeys(file):
            if text.startswith("unique") and text in file.new.lines:
                assert to.place == Place(file.path, file.new.lines.index(text) + 1), file.path
                fates.add(to.fate)
    assert fates == {Fate.KEPT, Fate.MOVED}


def test_a_moved_or_edited_line_lands_on_an_added_one(files):
    for file in files:
        landed = {to.place.line for _, to in journeys(file) if to.fate in (Fate.MOVED, Fate.EDITED)}
        assert landed <= file.added_lines, file.path


def test_no_line_is_edited_into_one_that_came_from_elsewhere(files):
    for file in files:
        moved = [to.place for _, to in journeys(file) if to.fate == Fate.MOVED]
        edited = [to.place for _, to in journeys(file) if to.fate == Fate.EDITED]
        assert len(set(moved)) == len(moved), file.path
        assert set(moved).isdisjoint(edited), file.path


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (b'def f():\n    total = add("price")\n', Tracked(Fate.MOVED, Place("b.py", 2))),
        (b"import os\ntotal = add('price', tax)\n", Tracked(Fate.EDITED, Place("b.py", 2))),
        (b"import os\nimport sys\n", Tracked(Fate.DELETED)),
    ],
    ids=["reformatted", "edited", "replaced"],
)
def test_a_line_is_followed_through_a_rename(new, expected):
    tracker = Tracker(compared({("a.py", "b.py"): (b"total = add('price')\n", new)}))
    assert tracker.follow(Place("a.py", 1)) == expected


def test_only_a_distinctive_line_is_followed_out_of_a_deleted_file():
    code = b"total = add(price)\npass\n"
    tracker = Tracker(compared({("a.py", None): (code, b""), (None, "b.py"): (b"", b"\n" + code)}))
    assert tracker.follow(Place("a.py", 1)) == Tracked(Fate.MOVED, Place("b.py", 2))
    assert tracker.follow(Place("a.py", 2)) == Tracked(Fate.DELETED)
