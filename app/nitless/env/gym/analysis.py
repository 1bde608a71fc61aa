"""The environment whose answers are free text."""

from collections.abc import Callable, Mapping
from typing import Any, SupportsFloat

from gymnasium import spaces

from nitless.env.episode import SOLVED
from nitless.env.files.written import MAX_NAME, MAX_PROBLEM
from nitless.env.free_text import MAX_ANSWER, PARTS, TextTask, checked_action, grade_text
from nitless.env.gym.drawing import DataPath, DrawingEnv, Values, reset_needed
from nitless.env.gym.spaces import Unicode
from nitless.env.own_tasks import MAX_CODE
from nitless.errors import InputError
from nitless.review.issue import MAX_ISSUES

Scorer = Callable[[TextTask, Mapping[str, Any]], float]
_BETWEEN_ITEMS = "\n"


def compute_reward(task: TextTask, action: Mapping[str, Any]) -> float:
    """From 0 to 1: half for issues and half for fixes, by token similarity, matched one to one."""
    return grade_text(task, action).total


class CodeAnalysisEnv(DrawingEnv):
    """Name a program's faults and their fixes in free text.

    Tasks come from `data_path`, or else are generated. A step pays what its answer adds to the best
    score so far. To score in another way, pass `compute_reward`, or override the method.
    """

    def __init__(
        self,
        data_path: DataPath = None,
        *,
        task_id: str | None = None,
        max_steps: int = 3,
        compute_reward: Scorer = compute_reward,
        render_mode: None = None,
    ) -> None:
        super().__init__(data_path, task_id, max_steps, render_mode)
        self._scorer = compute_reward
        self._task: TextTask | None = None
        self._steps, self._best = 0, 0.0
        longest_answer = MAX_ANSWER + MAX_ISSUES * len(_BETWEEN_ITEMS)
        self.observation_space = spaces.Dict(
            task_id=Unicode(MAX_NAME),
            repository_id=Unicode(MAX_NAME),
            problem_description=Unicode(MAX_PROBLEM),
            code_input=Unicode(MAX_CODE),
            difficulty_level=Unicode(MAX_NAME),
            steps_taken=spaces.Discrete(max_steps + 1),
            previous_issues=Unicode(longest_answer),
            previous_fixes=Unicode(longest_answer),
        )
        self.action_space = spaces.Dict({name: Unicode(MAX_ANSWER) for name in PARTS})

    def compute_reward(self, task: TextTask, action: Mapping[str, Any]) -> float:
        """The score of one whole answer, from 0 to 1."""
        return self._scorer(task, action)

    def reset(
        self, *, seed: int | None = None, options: Values | None = None
    ) -> tuple[Values, Values]:
        self._task = self._draw(seed, options).text
        self._steps, self._best = 0, 0.0
        return self._observe(self._task, "", ""), {}

    def step(self, action: Mapping[str, Any]) -> tuple[Values, float, bool, bool, Values]:
        if self._task is None or self._best >= SOLVED or self._steps >= self.max_steps:
            raise reset_needed()
        parts = checked_action(action)
        given = self.compute_reward(self._task.copy(), action)
        if not isinstance(given, SupportsFloat) or not 0 <= (score := float(given)) <= 1:
            raise InputError(f"compute_reward gave {given!r:.80}; a score is from 0 to 1.")
        gain, self._best = max(0.0, score - self._best), max(self._best, score)
        self._steps += 1
        said = (p if isinstance(p, str) else _BETWEEN_ITEMS.join(p) for p in parts.values())
        is_solved = self._best >= SOLVED
        is_cut_short = not is_solved and self._steps >= self.max_steps
        info = {"score": score, "cumulative_reward": self._best}
        return self._observe(self._task, *said), gain, is_solved, is_cut_short, info

    def _observe(self, task: TextTask, issues: str, fixes: str) -> Values:
        shown = {name: value for name, value in task.items() if not name.startswith("expected_")}
        return shown | {
            "steps_taken": self._steps,
            "previous_issues": issues,
            "previous_fixes": fixes,
        }
