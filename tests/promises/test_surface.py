"""Names may be added to what Nitless offers, but none in surface.txt may go."""

import re

import pytest

import nitless
import nitless.env
from tests.promises.surface import ROOT, broken, kept, offered, signature


def test_all_that_was_promised_is_still_offered():
    promised = kept()

    assert "--fail-on" in promised["command nitless review"]
    assert broken(promised, offered()) == []


@pytest.mark.parametrize(
    ("changed", "lost"),
    [
        (lambda path, rounds=5, more=1, *, dry=False, loud=False: None, []),
        (lambda path, turns=5, *, dry=False: None, ["f: 1.rounds=5"]),
        (lambda path, more=1, rounds=5, *, dry=False: None, ["f: 1.rounds=5"]),
        (lambda path, rounds=5, *, dry=True: None, ["f: dry=False"]),
        (lambda path, rounds=5, *, key, dry=False: None, ["f: needs(path)"]),
    ],
    ids=["added", "renamed", "moved", "another default", "required"],
)
def test_only_what_would_break_a_caller_is_reported(changed, lost):
    promised = {"f": set(signature(lambda path, rounds=5, *, dry=False: None))}

    assert broken(promised, {"f": set(signature(changed)), "g": set()}) == lost
    assert broken(promised, {}) == ["f"]


def test_the_page_names_every_export_and_command():
    page = (ROOT / "docs/promises.md").read_text(encoding="utf-8")
    exports = [
        f"{each.__name__}.{name}" for each in (nitless, nitless.env) for name in each.__all__
    ]
    commands = [thing.split()[2] for thing in kept() if re.match(r"command \S+ ", thing)]

    assert [name for name in (*exports, *commands) if not re.search(rf"`{name}\b", page)] == []
