"""What a comment asks of us, as plain values."""

import pytest

from nitless.github.bodies import HELP
from nitless.github.commands import Command, Verb, parse_command


@pytest.mark.parametrize(
    ("body", "verb", "text"),
    [
        ("/nitless review", Verb.REVIEW, ""),
        ("  /Nitless: Review, please!", Verb.REVIEW, ""),
        ("Rebased.\r\n\r\n/nitless resume\r\n", Verb.RESUME, ""),
        ("```\ncode\n```\n/nitless pause", Verb.PAUSE, ""),
        ("```inline``` code\n/nitless pause", Verb.PAUSE, ""),
        ("/nitless", Verb.HELP, ""),
        ("/nitless help", Verb.HELP, ""),
        ("/nitless explain", Verb.EXPLAIN, ""),
        ("/nitless explain\nWhy 200?", Verb.EXPLAIN, "Why 200?"),
        ("/nitless ignore", Verb.IGNORE, ""),
        ("/nitless ignore: it is set\nby the caller", Verb.IGNORE, "it is set\nby the caller"),
        ("/nitless ignored by whom?", Verb.ASK, "ignored by whom?"),
        ("/nitless ignore-case matters?", Verb.ASK, "ignore-case matters?"),
        ("/nitless review this line: is it safe?", Verb.ASK, "review this line: is it safe?"),
        ("/nitless\nWhy?", Verb.ASK, "Why?"),
    ],
)
def test_a_line_that_starts_with_our_name_is_a_command(body, verb, text):
    assert parse_command(body) == Command(verb, text)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Try /nitless review",
        "`/nitless ignore`",
        "> /nitless ignore",
        "    /nitless ignore",
        "```\n/nitless ignore\n```",
        "````\n```\n/nitless ignore\n```\n````",
        "```\n~~~\n/nitless ignore\n```",
        "<!--\n/nitless ignore\n-->",
        "> quoted\u2028/nitless ignore",
        "/nitless-action review",
        "/nitless/config.py is wrong",
        pytest.param(HELP, id="our help"),
    ],
)
def test_a_command_that_is_only_mentioned_quoted_or_hidden_is_none(body):
    assert parse_command(body) is None
