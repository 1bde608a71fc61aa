"""Markers, commands, and text that goes into a comment."""

import base64
import json
import zlib

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nitless.agents.memory import Claim, Memory, Rewrite
from nitless.change.paths import plain_path, quoted_path
from nitless.github import bodies
from nitless.github.commands import Command, Verb, parse_command
from nitless.github.markers import Listed, ReplyMarker, SummaryMarker, ThreadMarker, is_marked
from nitless.github.records import with_score
from nitless.outcomes.following import commit_time
from nitless.outcomes.score import Evidence, Outcome, Score
from nitless.review.escaping import code, prose
from nitless.review.wording import printable
from tests.fuzz.support import NUMBERS, damaged, fuzzing, is_unicode, mutated, texts, values
from tests.github.rendering import effects

SHA, FINGERPRINT = "a" * 40, "b" * 16
THREAD = ThreadMarker(
    fingerprint=FINGERPRINT, rule="ruff/F821", family="undefined-name", title="A `b`.", tokens=7
)
CLAIM = Claim(
    **{"fingerprint": FINGERPRINT, "quoted_path": "a.py", "start_line": 1, "line": 2},
    **{"quote": "x", "symbol": "f", "category": "bug", "severity": "high", "is_sure": True},
    **{"message": "Wrong.", "explanation": "It is.", "related": [("b.py", 3)]},
)
SUMMARY = SummaryMarker(
    head=SHA,
    listed=[Listed(FINGERPRINT, "undefined-name", "a.py", 3)],
    memory=Memory(reader="r", read=["key"], claims=[CLAIM], tokens=5),
)
MARKERS = (THREAD, SUMMARY, ReplyMarker(to=1, asker="ada", guest=False))
LINES = ("/nitless", "/nitless pause", "/nitless ignore", " ", "    ", "> ", "- ", "\n", "\n\n")

unicode_texts = texts().filter(is_unicode)


@fuzzing(40)
@given(unicode_texts, unicode_texts, texts(str(THREAD)))
def test_markers_come_back_as_written_whatever_stands_above(text, other, above):
    rewrite = Rewrite(replaces=text, replacement=other)
    for marker in (
        THREAD.model_copy(update={"title": text, "fix": other, "changed": 1e-7}),
        ReplyMarker(to=2**40, asker=text, guest=True),
        SummaryMarker(
            head=SHA,
            listed=[Listed(FINGERPRINT, "x", quoted_path(f"{text}\udcff"), 1)],
            memory=Memory(fixes={FINGERPRINT: rewrite}),
        ),
    ):
        assert type(marker).read(f"{above}\n{marker}\r\n") == marker
        assert effects(str(marker)) == []


@fuzzing(40)
@given(st.integers(0, 2**63).map(str).map(commit_time), texts())
def test_a_scored_marker_can_still_be_read(committed, reason):
    score = Score.model_construct(
        outcome=Outcome.FIXED, addressed_at=committed, evidence=Evidence(reason=reason)
    )
    assert ThreadMarker.read(str(with_score(THREAD, score))).outcome == Outcome.FIXED


@fuzzing(150)
@given(damaged(st.sampled_from([*map(str, MARKERS)]), texts(" line=", *map(str, NUMBERS), most=2)))
def test_a_damaged_marker_is_none_or_can_be_written_again(body):
    for kind in map(type, MARKERS):
        if marker := kind.read(body):
            assert kind.read(str(marker)) == marker


def packed(value):
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(value).encode())).decode().rstrip("=")


@fuzzing(100)
@given(mutated(SUMMARY.model_dump(mode="json", include={"listed", "memory"}), values()))
@example({"memory": {"tokens": 2**63}})
@example({"listed": [[FINGERPRINT, "x", "a.py", 2**63]]})
def test_a_forged_summary_holds_only_what_can_be_used(forged):
    fields = forged.items() if isinstance(forged, dict) else ()
    words = "".join(f" {key}={packed(value)}" for key, value in fields if key.isalpha())
    if marker := SummaryMarker.read(f"<!-- nitless:v1 summary head={SHA}{words} -->"):
        assert SummaryMarker.read(str(marker)) == marker
        places = [(each.quoted_path, each.line) for each in (*marker.listed, *marker.memory.claims)]
        assert all(quoted_path(plain_path(path)) is not None and n < 2**31 for path, n in places)
        assert marker.memory.tokens < 2**63


@fuzzing(200)
@given(texts(*LINES, "```", "~~~", "<!--", "-->", "please", "review", most=12))
def test_a_command_is_text_that_a_reader_sees(body):
    if command := parse_command(body):
        shown = [each.content for each in MarkdownIt().parse(body) if each.type != "fence"]
        assert "/nitle" in "".join(shown).lower()
        assert command.text == command.text.strip()


@fuzzing(40)
@given(texts(*LINES), st.sampled_from(["\n", "\r\n"]))
def test_a_quoted_or_fenced_command_is_none_and_one_after_it_counts(text, ending):
    rows = text.replace("\r", "\n").split("\n")
    for frame in ([f"> {row}" for row in rows], ["~" * 40, *rows, "~" * 40]):
        assert parse_command(ending.join(frame)) is None
        assert parse_command(ending.join([*frame, "/nitless pause"])) == Command(Verb.PAUSE)


@fuzzing(150)
@given(texts(str(THREAD), "```suggestion\n", "\n\n", "www.a.example", "1. ", "/merge", most=10))
def test_untrusted_text_does_nothing_in_a_comment(text):
    dismissed = bodies.dismissed_body(f"Wrong.\n{THREAD}", THREAD, "ada", text)
    assert ThreadMarker.read(dismissed) == THREAD
    for markdown in (prose(text), code(text), bodies.headline(text), bodies.answer_body(text)):
        assert (effects(markdown), is_marked(markdown), is_unicode(markdown)) == ([], False, True)
        assert parse_command(markdown) is None
    assert effects(dismissed) == []
    assert len(printable(text).splitlines()) <= 1
