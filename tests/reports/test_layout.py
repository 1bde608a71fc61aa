"""What a person sees in the terminal and in Markdown."""

import pytest

from nitless.finding import Place, Reason, Skipped, Suggestion, Withheld
from tests.reports.support import a_finding, a_report, as_markdown, as_text, tokens

CODE = {"a.py": "".join(f"line_{number}\n" for number in range(1, 10))}
FIXABLE = a_finding(line=5, suggestion=Suggestion(5, 5, "mended\n", ("parses", "regraded")))
CRASH = (Skipped("pylint", "failed on `a.py`: internal error"),)

each_format = pytest.mark.parametrize("render", [as_text, as_markdown])


def unfolded(output):
    return output.partition("<details>")[0]


def test_the_terminal_frames_the_code_and_shows_the_fix():
    assert [line.rstrip() for line in as_text(a_report(FIXABLE, files=CODE)).splitlines()] == [
        "High: `total` is not defined.",
        "  in a.py:5  ruff/F821",
        "       3 | line_3",
        "       4 | line_4",
        "  >    5 | line_5",
        "       6 | line_6",
        "       7 | line_7",
        "  Fix (parses, regraded; not run):",
        "  -    5 | line_5",
        "  +      | mended",
        "  It raises `NameError`.",
        "",
        "1 finding in 1 file at 4f2a9c1.",
    ]


def test_a_terminal_gets_colour():
    assert "\x1b[1;31mHigh" in as_text(a_report(FIXABLE, files=CODE), colour=True)


def test_markdown_counts_the_findings_and_shows_the_fix_under_its_own():
    output = as_markdown(a_report(FIXABLE, files=CODE))
    assert output.startswith("**Nitless: 1 open** at `4f2a9c1`\n\n- High: `total` is not defined")
    (fence,) = (token for token in tokens(output) if token.type == "fence")
    assert (fence.info, fence.content, fence.level) == ("diff", "-line_5\n+mended\n", 2)


@each_format
def test_a_clean_review_says_what_it_checked(render):
    assert "No findings in 1 file at 4f2a9c1" in render(a_report(files=CODE))


@each_format
def test_a_partial_review_does_not_look_clean(render):
    output = unfolded(render(a_report(files=CODE, failures=CRASH)))
    assert "but the review is incomplete" in output
    assert "pylint failed on `a.py`" in output


@each_format
def test_what_was_not_reviewed_is_said(render):
    output = render(a_report(files={"a.go": "a\n"}, skipped=(Skipped("api_pb2.py", "generated"),)))
    assert "Skipped: api_pb2.py (generated)" in output.replace("`", "")
    assert "no analyzer reads" in output.lower()


@each_format
def test_a_finding_over_the_cap_stays_in_sight(render):
    report = a_report(withheld=(Withheld(a_finding(line=7), Reason.OVER_CAP),))
    assert "a.py:7" in unfolded(render(report))


def test_the_terminal_shows_a_finding_over_the_cap_like_any_other():
    over = a_report(files=CODE, withheld=(Withheld(FIXABLE, Reason.OVER_CAP),))
    assert as_text(over) == as_text(a_report(FIXABLE, files=CODE))


@each_format
def test_only_the_first_few_broken_places_are_named(render):
    related = tuple(Place("b.py", line) for line in range(1, 9))
    output = render(a_report(a_finding(related=related)))
    assert "b.py:5 and 3 more." in output.replace("`", "")


def test_a_secret_is_hidden_in_its_own_frame_and_in_a_neighbours():
    findings = a_finding(family="hardcoded-secret"), a_finding(line=2)
    output = as_text(a_report(*findings, files={"a.py": "password = 'hunter2'\nprint(total)\n"}))
    assert output.count("print(total)") == 2
    assert "hunter2" not in output


@each_format
def test_a_secret_that_no_analyzer_flagged_is_masked_in_code_and_in_a_fix(render):
    token = "ghp" + "_" + "a1B2" * 9
    finding = a_finding(suggestion=Suggestion(1, 1, f"send('{token}', 2)\n", ("parses",)))
    output = render(a_report(finding, files={"a.py": f"send('{token}', total)\n"}))
    assert "send('[MASKED]', total)" in output
    assert token not in output


def test_a_long_summary_is_cut_to_fit_and_says_how_much_is_left_out():
    findings = [a_finding(line=line) for line in range(1, 501)]
    output = as_markdown(a_report(*findings, failures=CRASH), longest=3000)
    assert len(output) <= 3000
    assert f"… and {500 - output.count('- High')} more" in output
    assert "**Incomplete:**" in output
    assert output.endswith("</details>")
