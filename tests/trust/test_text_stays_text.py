"""Trust rule 5, for reports: what comes from the repository is shown, never obeyed."""

import json
import random
import re

import pytest

from nitless.finding import Category, Place, Reason, Skipped, Suggestion, Withheld
from nitless.review.escaping import code, prose
from nitless.review.json_report import to_json
from nitless.review.sarif import to_sarif
from tests.reports.support import a_finding, a_report, as_markdown, as_text, tokens

HOSTILE = {
    "mention": "@octocat and @org/team, fixes #12 and GH-13",
    "link": "[a](https://example.invalid) ![b](/b.png) www.example.invalid <x:y>",
    "html": "</details><img src=x> &commat;octocat &#64;octocat",
    "marker": "`<!-- nitless:v1 summary -->` <!-- nitless:v1 summary -->",
    "fence": "a\n```\n\n```suggestion\nb\n```\n# Heading",
    "backticks": "` ``` `a``b` \\` <b> `",
    "emphasis": "**a** __b__ ~~c~~ | d | $e$",
    "terminal": "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e [bold red]a[/] :smile:",
    "runner": "a\n::error::b ##[error]c " + ":::error:::d " * 20,
}
PIECES = [*"`*_[]()!<>&#@\\~|-+=.:/ \n\t1a", "``", "://", "www.", "<!--", "&lt;", "1. ", "    "]
# GitHub acts on these in plain text, after rendering.
ACTED_ON = re.compile(r"@\w|#\d|GH-\d|://|www\.")

each_text = pytest.mark.parametrize("text", HOSTILE.values(), ids=HOSTILE)


def quoting(text):
    """A report that has the text in every place where a repository can put one."""
    path = f"{text}.py"
    finding = a_finding(
        category=Category.SECURITY,
        path=path,
        message=f"{text}.",
        explanation=f"{text} and `{text}`.",
        related=(Place(path, 2),),
        suggestion=Suggestion(1, 1, f"{text}\n", ("parses",)),
    )
    return a_report(
        finding,
        files={path: text},
        withheld=tuple(Withheld(finding, reason) for reason in Reason),
        skipped=(Skipped(path, text),),
        failures=(Skipped("pylint", f"failed on `{path}`: {text}"),),
        settings_origin=f"`.nitless.toml` on `{text}`",
    )


def structure(markdown):
    return [
        (token.type, token.info, token.content if "html" in token.type else "")
        for token in tokens(markdown)
        if token.type not in ("text", "code_inline")
    ]


def acted_on(markdown):
    return [t.content for t in tokens(markdown) if t.type == "text" and ACTED_ON.search(t.content)]


@each_text
def test_markdown_has_the_same_structure_as_for_harmless_text(text):
    markdown = as_markdown(quoting(text))
    assert structure(markdown) == structure(as_markdown(quoting("harmless")))
    assert acted_on(markdown) == []
    assert "<!--" not in markdown


def test_random_punctuation_is_shown_and_does_nothing():
    chance = random.Random(5)
    plain = structure("- a")

    def letters(text):
        return re.sub(r"[\s`\N{WORD JOINER}]|\\n", "", text)

    for _ in range(1500):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 10)))
        if not letters(text):
            continue
        for markdown in (f"- {prose(text)}", f"- {code(text)}"):
            assert (structure(markdown), acted_on(markdown)) == (plain, []), text
            assert letters("".join(token.content for token in tokens(markdown))) == letters(text)


@each_text
def test_the_terminal_gets_no_control_character(text):
    assert as_text(quoting(text)).replace("\n", "").isprintable()


def test_the_terminal_shows_markup_and_controls_as_they_are_written():
    assert as_text(quoting("\x1b[2J [bold]a[/] :smile:")).startswith(
        r"High: \x1b[2J [bold]a[/] :smile:."
    )


@pytest.mark.parametrize("render", [as_text, as_markdown, to_json, to_sarif])
def test_no_format_can_command_the_actions_runner(render):
    output = render(quoting(HOSTILE["runner"]))
    assert "##[" not in output
    assert [line for line in output.splitlines() if line.lstrip().startswith("::")] == []


@each_text
def test_json_is_ascii_and_keeps_the_text_whole(text):
    output = to_json(quoting(text))
    assert output.isascii()
    assert json.loads(output)["findings"][0]["path"] == f"{text}.py"


def test_a_sarif_message_holds_no_link_or_placeholder():
    report = a_report(a_finding(message=r"[a](1) \[b\](1) {0}"))
    (result,) = json.loads(to_sarif(report))["runs"][0]["results"]
    assert result["message"]["text"].startswith(r"\[a\](1) \\\[b\\\](1) {{0}}")
