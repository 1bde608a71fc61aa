"""The text of our comments."""

import re
from collections.abc import Mapping
from textwrap import shorten

from nitless.finding import MODEL, Finding, Suggestion
from nitless.github.markers import (
    REVIEW_MARKER,
    SummaryMarker,
    ThreadMarker,
    is_marked,
    without_marker,
)
from nitless.graders.catalog import MODEL_RULES, full_catalog, imported_tool
from nitless.review import markdown, wording
from nitless.review.escaping import code, code_block, fence_for, prose

_LONGEST_BODY = 65_536
_PAUSED = "**Nitless is paused.** A maintainer can comment `/nitless resume`."
_RESUMED = "**Nitless** has resumed."
HELP = """\
| Comment | Where | Does |
|---|---|---|
| `/nitless explain`, or `/nitless` and a question | In a Nitless thread | Answers there |
| `/nitless ignore REASON` | In a Nitless thread | Dismisses the finding |
| `/nitless ignore ID REASON` | Anywhere | Dismisses a finding that stands in the summary |
| `/nitless review` | Anywhere | Reviews now, and reads what was left unread |
| `/nitless pause`, `/nitless resume` | Anywhere | Stops and restarts reviews of this pull request |

The last three rows need write access. The author's `ignore` stops repeats; a maintainer's also \
clears the finding."""
# Of the explanation and of the fix. Both fit, with the frame, in what a closed comment keeps.
_LONGEST_PARAGRAPH = 20_000
_LONGEST_FOLDED = 42_000
_LONGEST_TITLE = 300
_LONGEST_PLACE = 80
_MOST_LINKS = 25
_SUGGESTION_FENCE = re.compile(r"^(`{3,})suggestion\s*$", re.MULTILINE)
_FENCE_LINE = re.compile(r"^ {0,3}```+\w* *$", re.MULTILINE)
_FOLD, _UNFOLD = "<details><summary>The finding</summary>\n\n", "\n\n</details>"


def review_body(new_findings: int) -> str:
    return f"{wording.count(new_findings, 'new finding')}.\n{REVIEW_MARKER}"


def headline(message: str) -> str:
    return f"**{prose(message)}**"


def thread_body(finding: Finding, suggestion: Suggestion | None, marker: ThreadMarker) -> str:
    """`suggestion` is the finding's fix, if GitHub can apply it where the comment stands."""
    paragraphs = [headline(finding.message)]
    if len(explanation := markdown.explanation(finding)) <= _LONGEST_PARAGRAPH:
        paragraphs.append(explanation)
    finder = "a model" if finding.source == MODEL else code(finding.rule)
    notes = [prose(finding.proof.detail)] if finding.proof else []
    fix, checked = _fix_block(finding, suggestion), finding.suggestion or suggestion
    if checked and len(fix) <= _LONGEST_PARAGRAPH:
        paragraphs.append(fix)
        notes.append(wording.how_checked(checked))
    # After the fix, whose fence must be the first that says `suggestion`.
    test = "\n".join(markdown.proof_lines(finding.reproduction)) if finding.reproduction else ""
    if test and sum(map(len, [*paragraphs, test])) <= 2 * _LONGEST_PARAGRAPH:
        paragraphs.append(test)
    notes.append("Wrong? Reply `/nitless ignore` with the reason.")
    footer = f"{finding.severity.title()} · found by {finder} · {' '.join(notes)}"
    return "\n\n".join([*paragraphs, f"<sub>{footer}</sub>\n{marker}"])


def fixed_body(body: str, marker: ThreadMarker) -> str:
    fate = "No longer part of this change at" if marker.left else "Fixed in"
    return _closed(f"{fate} `{marker.fixed!s:.7}`.", body, marker)


def withdrawn_body(body: str, marker: ThreadMarker, head: str) -> str:
    return _closed(f"Withdrawn: a test written to show this passes at `{head:.7}`.", body, marker)


def renewed_body(body: str, finding: Finding, marker: ThreadMarker) -> str:
    """A comment cannot move, so only the suggestion that it was made with can be applied there."""
    fix = finding.suggestion
    is_same = fix and (fix.start_line, fix.line, fix.replacement) == (
        marker.fix_start,
        marker.fix_end,
        marker.fix,
    )
    is_offered = _SUGGESTION_FENCE.search(body.partition("<details>")[0])
    return thread_body(finding, fix if is_same and is_offered else None, marker)


def remarked(body: str, marker: ThreadMarker) -> str:
    return f"{without_marker(body)}\n{marker}"


def dismissed_body(body: str, marker: ThreadMarker, login: str, reason: str) -> str:
    why = f": {prose(shorten(reason, _LONGEST_TITLE))}" if reason.strip() else "."
    return _closed(f"Dismissed by {code(login)}{why}", body, marker)


def summary_body(text: str, marker: SummaryMarker) -> str:
    text = text.removeprefix(_PAUSED).removeprefix(_RESUMED).strip()
    paragraphs = [_PAUSED, text] if marker.paused else [text or _RESUMED]
    return "\n\n".join(filter(None, [*paragraphs, str(marker)]))


def not_repeated(links: Mapping[Finding, str]) -> str:
    """To follow a summary. `links` lead to the Action's threads."""
    shown = [
        f"[{code(wording.location(finding.place)[-_LONGEST_PLACE:])}]({url})"
        for finding, url in list(links.items())[:_MOST_LINKS]
    ]
    ending = " and more." if len(links) > _MOST_LINKS else "."
    return f"\n\nThe Action has a thread already for {', '.join(shown)}{ending}" if links else ""


def room_for_summary(marker: SummaryMarker) -> int:
    """So much text still fits once a pause has added to it."""
    frame = summary_body("", marker.model_copy(update={"paused": True}))
    return _LONGEST_BODY - len(frame) - len("\n\n")


def answer_body(answer: str) -> str:
    """Paragraphs and code blocks are kept. A block loses its language, so none is a suggestion."""
    paragraphs = []
    for index, part in enumerate(_FENCE_LINE.split(answer)):
        if index % 2:
            paragraphs.append("\n".join(code_block(part.strip("\n"))))
        else:
            paragraphs += [re.sub("^/", r"\\/", prose(each)) for each in part.split("\n\n")]
    return "\n\n".join(
        [*filter(None, paragraphs), "<sub>Written by a model. No code was run.</sub>"]
    )


def rule_explanation(family_name: str, apology: str, was_asked: bool) -> str:
    """All that can be said without a model. `apology` says why there is none."""
    family = full_catalog().find(family_name)
    if not family or family.seen_by[0] in MODEL_RULES or imported_tool(family.name):
        return apology
    paragraphs = [apology] if was_asked else []
    paragraphs.append(f"The rule is {code(family.name)}. {prose(family.why)}")
    earlier = [("Where the code was:", family.at_base)] if family.at_base else []
    for label, example in (*earlier, ("It reports:", family.before), ("Mended:", family.after)):
        paragraphs.append(f"{label}\n```{family.language}\n{example}```")
    return "\n\n".join(paragraphs)


def readable(body: str) -> str:
    """A comment without our marker and footer."""
    return without_marker(body).partition("\n<sub>")[0] if is_marked(body) else body


def unfolded(body: str) -> str:
    """A thread's finding, also once the thread is closed."""
    text = without_marker(body.replace("\r\n", "\n"))
    return text.partition(_FOLD)[2].removesuffix(_UNFOLD) if text.endswith(_UNFOLD) else text


def _closed(fate: str, body: str, marker: ThreadMarker) -> str:
    # The old suggestion must not be applied any more.
    earlier = _SUGGESTION_FENCE.sub(r"\1", unfolded(body), count=1)
    return f"{fate}\n\n{_FOLD}{earlier[:_LONGEST_FOLDED]}{_UNFOLD}\n{marker}"


def _fix_block(finding: Finding, suggestion: Suggestion | None) -> str:
    if suggestion:
        fence = fence_for(suggestion.replacement)
        return f"{fence}suggestion\n{suggestion.replacement}{fence}"
    return "\n".join(markdown.fix_lines(finding.suggestion, ())) if finding.suggestion else ""
