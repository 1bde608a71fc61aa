"""The sentence that opens the overview: is Nitless helping?"""

from dataclasses import dataclass
from typing import Literal

from nitless.outcomes.statistics import FEWEST_FOR_A_RATE
from nitless.review.wording import count
from nitless.store.score_tables import ProjectKind
from nitless_webhook.records.views import Statistics


@dataclass(frozen=True)
class Verdict:
    label: str
    sentence: str
    tone: Literal["success", "warning", "error", "info"] = "info"


def verdict(figures: Statistics) -> Verdict:
    """Lines change anyway, so it claims a difference only where the two intervals are apart."""
    is_real = figures.kind == ProjectKind.APP
    noun = "comment" if is_real else "finding"
    fate = "addressed" if is_real else "fixed unprompted"
    addressed = figures.addressed
    if not figures.comments:
        subjects = count(figures.pulls, "change" if figures.kind == "replay" else "pull request")
        return Verdict("Nothing to judge", f"Nitless reviewed {subjects} and made no {noun}.")
    if not addressed.of:
        said = count(figures.comments, noun)
        return Verdict("Too few to tell", f"Nitless made {said}, and none can be judged yet.")
    if addressed.rate is None:
        judged = f"{addressed.count:.0f} of {count(addressed.of, f'judged {noun}')}"
        return Verdict(
            "Too few to tell",
            f"There are too few to tell: {judged} {'was' if addressed.count == 1 else 'were'}"
            f" {fate}, and a rate needs {FEWEST_FOR_A_RATE}.",
        )
    opening = f"{addressed.rate:.0%} of judged {noun}s were {fate}"
    lines = "commented lines" if is_real else "flagged lines"
    flagged, other = figures.commented_lines_changed, figures.background
    if flagged.rate is None:
        ending = "too few are on finished pull requests to compare with the background"
        return Verdict("Too few to compare", f"{opening}, but {ending}.")
    if flagged.low > other.high:
        sentence = f"{opening}, and {lines} changed more often than other new lines."
        return Verdict("Above the background", sentence, "success")
    if flagged.high < other.low:
        sentence = f"{opening}, but {lines} changed less often than other new lines."
        return Verdict("Below the background", sentence, "error")
    sentence = f"{opening}, but {lines} did not clearly change more often than other new lines."
    return Verdict("No clear difference", sentence, "warning")
