"""The text of inline comments and of the review that carries them."""

import re

from nitless.finding import Finding, Suggestion
from nitless.github.markers import REVIEW_MARKER, ThreadMarker, without_marker
from nitless.review import markdown, wording
from nitless.review.escaping import code, fence_for, prose

LONGEST_BODY = 65_536
# Of the explanation and of the fix. Both fit, with the frame, in what a fixed comment keeps.
_LONGEST_PARAGRAPH = 20_000
_LONGEST_FOLDED = 55_000
_LONGEST_TITLE = 300
_SUGGESTION_FENCE = re.compile(r"^(`{3,})suggestion\s*$", re.MULTILINE)


def review_body(new_findings: int) -> str:
    return f"{wording.count(new_findings, 'new finding')}.\n{REVIEW_MARKER}"


def thread_body(finding: Finding, suggestion: Suggestion | None) -> str:
    paragraphs = [f"**{prose(finding.message)}**"]
    if len(explanation := markdown.explanation(finding)) <= _LONGEST_PARAGRAPH:
        paragraphs.append(explanation)
    footer = [finding.severity.title(), f"found by {code(finding.rule)}"]
    switch = f"add {code(finding.family)} to `disable` in `.nitless.toml`"
    advice = f"Wrong? Resolve this thread, or {switch}."
    if suggestion and len(block := _suggestion_block(suggestion)) <= _LONGEST_PARAGRAPH:
        paragraphs.append(block)
        advice = f"The fix parses and adds no analyzer findings; it was not run. {advice}"
    marker = ThreadMarker(
        fingerprint=finding.fingerprint,
        rule=finding.rule,
        family=finding.family,
        title=wording.printable(finding.message)[:_LONGEST_TITLE],
    )
    return "\n\n".join([*paragraphs, f"<sub>{' · '.join([*footer, advice])}</sub>\n{marker}"])


def fixed_body(body: str, marker: ThreadMarker, commit: str) -> str:
    # The old suggestion must not be applied on top of the fix.
    earlier = _SUGGESTION_FENCE.sub(r"\1", without_marker(body), count=1)
    fixed = marker.model_copy(update={"fixed": commit})
    return (
        f"Fixed in `{commit[:7]}`.\n\n<details><summary>The finding</summary>\n\n"
        f"{earlier[:_LONGEST_FOLDED]}\n\n</details>\n{fixed}"
    )


def _suggestion_block(suggestion: Suggestion) -> str:
    fence = fence_for(suggestion.replacement)
    return f"{fence}suggestion\n{suggestion.replacement}{fence}"
