"""Comment bodies and the markers in them, as plain values."""

import base64
import hashlib
import zlib

import pytest

from nitless.finding import Place, Suggestion
from nitless.github.bodies import fixed_body, room_for_summary, summary_body
from nitless.github.markers import Listed, SummaryMarker, ThreadMarker
from tests.github.samples import SHA, body_of, finding
from tests.standin.limits import BODY_CHARACTERS
from tests.standin.suggestions import suggested_lines

THREAD = "<!-- nitless:v1 fingerprint=0123abcd rule=ruff/F821 family=undefined-name title=Hm -->"


def summary_listing(content):
    packed = base64.urlsafe_b64encode(zlib.compress(content)).decode().rstrip("=")
    return f"<!-- nitless:v1 summary head={SHA} listed={packed} -->"


def listed(number, path="cart.py"):
    return Listed(hashlib.sha256(bytes(number)).hexdigest()[:16], "unused-import", path, number + 1)


def test_a_title_cannot_break_out_of_its_marker():
    title = "é --> <!-- fixed=0 100% @maya"
    body = body_of(finding(message=title), None)

    assert body.count("-->") == 1
    assert ThreadMarker.read(body).title == title


def test_a_marker_survives_the_line_endings_of_an_edit_on_the_web():
    assert ThreadMarker.read(f"Text\r\n{THREAD}\r\n").fingerprint == "0123abcd"


@pytest.mark.parametrize(
    "body",
    [
        None,
        f"{THREAD}\nA reply that quotes it.",
        f"> {THREAD}",
        THREAD.replace("v1", "v2"),
        THREAD.replace("0123abcd", "xyz"),
        THREAD.replace(" title=Hm", ""),
        THREAD.replace("F821", "%3Cimg%3E"),
        THREAD.replace("Hm", "Hm fixed=--upload-pack"),
    ],
)
def test_an_invalid_thread_marker_is_no_marker(body):
    assert ThreadMarker.read(body) is None


@pytest.mark.parametrize(
    "body",
    [
        THREAD,
        "<!-- nitless:v1 summary head=main -->",
        f"<!-- nitless:v1 summary head={SHA} listed=AAAA -->",
        summary_listing(b'[["0123abcd", "unused-import", "a.py", 0]]'),
        summary_listing(b'{"not": "a list"}'),
        summary_listing(b"[" + b" " * 5_000_000 + b"]"),
    ],
    ids=["a thread's", "no commit", "not packed", "line 0", "no list", "a bomb"],
)
def test_an_invalid_summary_marker_is_no_marker(body):
    assert SummaryMarker.read(body) is None


def test_a_summary_marker_keeps_what_it_lists():
    marker = SummaryMarker(head=SHA, listed=(listed(0), listed(1, "caf%E9.py")))

    assert SummaryMarker.read(f"Text\n\n{marker}") == marker


@pytest.mark.parametrize(
    ("count", "path"), [(3_000, "cart.py"), (500, "folder/" * 500)], ids=["many", "long paths"]
)
def test_a_summary_marker_with_too_much_to_list_keeps_the_first_and_says_so(count, path):
    entries = tuple(listed(number, path) for number in range(count))
    text = str(SummaryMarker(head=SHA, listed=entries))

    marker = SummaryMarker.read(text)

    assert len(text) < BODY_CHARACTERS // 3
    assert marker.overflow
    assert marker.listed[:100] == entries[:100]


def test_the_longest_summary_still_fits_once_it_is_paused():
    marker = SummaryMarker(head=SHA)

    body = summary_body("x" * room_for_summary(marker), marker.model_copy(update={"paused": True}))

    assert len(body) == BODY_CHARACTERS


@pytest.mark.parametrize(
    "replacement",
    ["", "    x = 1\n", f'text = """\n```\n{THREAD}\n````suggestion\n"""\n'],
    ids=["a deletion", "indented", "fences and a marker"],
)
def test_a_suggestion_applies_exactly_the_checked_fix(replacement):
    body = body_of(finding(), Suggestion(2, 2, replacement))

    assert suggested_lines(body) == replacement.splitlines()
    assert ThreadMarker.read(body).fingerprint == finding().fingerprint
    fixed = fixed_body(body, ThreadMarker.read(body).model_copy(update={"fixed": SHA}))
    assert ThreadMarker.read(fixed).fixed == SHA
    with pytest.raises(ValueError, match="no suggestion"):
        suggested_lines(fixed)


@pytest.mark.parametrize("replacement", ["x" * 70_000, "`" * 19_999], ids=["long", "long fences"])
def test_a_fix_that_is_too_long_to_post_is_left_out(replacement):
    related = tuple(Place("folder/" * 500, line) for line in range(1, 9))

    body = body_of(finding(related=related), Suggestion(2, 2, f"{replacement}\n"))

    assert len(body) <= BODY_CHARACTERS
    assert "suggestion" not in body
    assert "The fix" not in body


def test_an_explanation_that_is_too_long_to_post_is_left_out():
    body = body_of(finding(related=(Place("`" * 30_000, 1),)), Suggestion(2, 2, "x = 1\n"))

    assert len(body) <= BODY_CHARACTERS
    assert body.startswith("**`shipping` is not defined.**")
    assert suggested_lines(body) == ["x = 1"]
