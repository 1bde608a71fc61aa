"""A free-text task, played by a solver that reports issues. Their lines and types do not count."""

from collections.abc import Sequence

from nitless.env.episode import SOLVED, EpisodeOverError, Observation, Reward, Step
from nitless.env.free_text import TextTask, fix_as_text, grade_text
from nitless.review.issue import Issue

_HOW_TO_ANSWER = """\
Report each fault once, as an issue with `line`, `issue_type` (lint, bug or security), \
`description` and `suggestion`. Only the last two count, half each, by how near their words are to \
those expected. Surplus issues cost. Send your whole answer in every step: a step pays only what \
it adds to your best one."""


class TextEpisode:
    """It stands in for an `Episode`."""

    def __init__(self, task: TextTask, language: str, max_steps: int) -> None:
        self._task, self._language, self._max_steps = task, language, max_steps
        self.step_count = 0
        self.cumulative = 0.0
        self._feedback = ""

    @property
    def done(self) -> bool:
        return self.cumulative >= SOLVED or self.step_count >= self._max_steps

    @property
    def observation(self) -> Observation:
        return Observation(
            task_id=self._task["task_id"],
            code=self._task["code_input"],
            language=self._language,
            task_description=f"{self._task['problem_description']}\n\n{_HOW_TO_ANSWER}",
            step_count=self.step_count,
            previous_feedback=self._feedback,
        )

    def step(self, issues: Sequence[Issue]) -> Step:
        if self.done:
            raise EpisodeOverError("The episode is over; reset to start another.")
        action = {
            "identified_issues": [issue.description for issue in issues],
            "suggested_fixes": [fix_as_text(issue, self._task["code_input"]) for issue in issues],
        }
        breakdown = grade_text(self._task, action)
        gain = round(max(0.0, breakdown.total - self.cumulative), 6)
        self.step_count += 1
        self.cumulative = max(self.cumulative, breakdown.total)
        self._feedback = (
            f"This answer scores {breakdown.total:.2f}: {breakdown.type:.2f} for its issues and"
            f" {breakdown.fix:.2f} for its fixes, less {breakdown.penalty:.2f} for surplus ones."
            " Fixes were compared as text, and not run."
        )
        reward = Reward(score=gain, breakdown=breakdown, feedback=self._feedback)
        return Step(self.observation, reward, self.done, self.cumulative)
