"""Whether a suggestion's text is in place, however it got there."""

from nitless.outcomes.tokens import spelling, tokens
from nitless.outcomes.trail import Trace


def applied_at(replacement: str, trace: Trace) -> range | None:
    """`trace` follows the lines that it would replace. A deletion that was made has no lines."""
    replaced = [trace.old.lines[line - 1] for line in trace.lines]
    if not tokens(replacement):
        # With the code around them gone too, nobody chose to delete those lines.
        return range(0) if trace.is_gone and trace.has_home else None
    spans = trace.spans_of(replacement)
    if tokens(replacement) == tokens("\n".join(replaced)):
        spans = [span for span in spans if _has_layout(replacement, span, trace)]
    elif any(spelling(replacement, replaced, range(1, len(replaced) + 1))):
        # It only drops lines, so its text was there all along.
        spans = [
            span for span in spans if span.start <= trace.now.start and span.stop >= trace.now.stop
        ]
    return spans[0] if spans else None


def _has_layout(replacement: str, span: range, trace: Trace) -> bool:
    """For a fix that changes nothing but indentation or commas."""
    wanted, found = replacement.split("\n"), [trace.new.lines[line - 1] for line in span]
    return [each.rstrip() for each in wanted if tokens(each)] == [
        each.rstrip() for each in found if tokens(each)
    ]
