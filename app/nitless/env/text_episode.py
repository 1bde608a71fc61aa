"""A free-text task, played by a solver that reports issues. Their lines and types do not count."""

from collections.abc import Sequence

from nitless.env.episode import Attempts
from nitless.env.free_text import TextTask, fix_as_text, grade_text
from nitless.env.reward import Breakdown
from nitless.review.issue import Issue

_HOW_TO_ANSWER = """\
Report each fault once, as an issue with `line`, `issue_type` (lint, bug or security), \
`description` and `suggestion`. Only the last two count, half each, by how near their words are to \
those expected. Surplus issues cost. Send your whole answer in every step: a step pays only what \
it adds to your best one."""


class TextEpisode(Attempts):
    def __init__(self, task: TextTask, language: str, max_steps: int) -> None:
        super().__init__(
            max_steps,
            task_id=task["task_id"],
            code=task["code_input"],
            language=language,
            task_description=f"{task['problem_description']}\n\n{_HOW_TO_ANSWER}",
        )
        self._task = task

    def _grade(self, issues: Sequence[Issue]) -> Breakdown:
        action = {
            "identified_issues": [issue.description for issue in issues],
            "suggested_fixes": [fix_as_text(issue, self._task["code_input"]) for issue in issues],
        }
        return grade_text(self._task, action)

    def _feedback(self, breakdown: Breakdown, gain: float) -> str:
        return (
            f"This answer scores {breakdown.total:.2f}: {breakdown.type:.2f} for its issues and"
            f" {breakdown.fix:.2f} for its fixes, less {breakdown.penalty:.2f} for surplus ones."
            " Fixes were compared as text, and not run."
        )
