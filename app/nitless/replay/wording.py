"""What a replay calls each outcome."""

from nitless.outcomes.score import Outcome

# Nobody saw these comments, so the usual names for two outcomes would mislead.
OUTCOME_NAMES = {
    Outcome.APPLIED: "fixed as suggested",
    Outcome.FIXED: "fixed",
    Outcome.EDITED: "edited",
    Outcome.REJECTED: "suppressed",
    Outcome.IGNORED: "still there",
    Outcome.REMOVED: "removed",
}
