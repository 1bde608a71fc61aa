"""The environment whose answers are issues on lines."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pydantic import ValidationError

from nitless.env.episode import MAX_STEPS, Episode
from nitless.env.files.written import MAX_NAME, MAX_PROBLEM
from nitless.env.gym.drawing import DataPath, DrawingEnv, Values, reset_needed
from nitless.env.gym.spaces import ISSUES, Issues, Unicode
from nitless.env.own_tasks import MAX_CODE
from nitless.env.validation import first_problem
from nitless.errors import InputError


class CodeReviewEnv(DrawingEnv):
    """Report a program's faults by line, with fixes that are checked.

    Observations, actions and rewards are those of the HTTP API.
    """

    def __init__(
        self,
        data_path: DataPath = None,
        *,
        task_id: str | None = None,
        max_steps: int = MAX_STEPS,
        render_mode: None = None,
    ) -> None:
        super().__init__(data_path, task_id, max_steps, render_mode)
        own = self._library.own
        if not (playable := [n for n in self._names if n not in own or own[n].by_line]):
            raise _has_no_lines(self._names[0])
        self._names = tuple(playable)
        self._episode: Episode | None = None
        self.observation_space = spaces.Dict(
            task_id=Unicode(MAX_NAME),
            code=Unicode(MAX_CODE),
            language=Unicode(MAX_NAME),
            # With how to answer.
            task_description=Unicode(2 * MAX_PROBLEM),
            step_count=spaces.Discrete(max_steps + 1),
            previous_feedback=Unicode(MAX_PROBLEM),
        )
        self.action_space = spaces.Dict(issues=Issues())

    def reset(
        self, *, seed: int | None = None, options: Values | None = None
    ) -> tuple[Values, Values]:
        exercise = self._draw(seed, options)
        if not exercise.by_line:
            raise _has_no_lines(exercise.text["task_id"])
        self._episode = Episode(exercise.by_line, self.max_steps)
        return self._episode.observation.model_dump(), {}

    def step(self, action: Mapping[str, Any]) -> tuple[Values, float, bool, bool, Values]:
        if self._episode is None or self._episode.done:
            raise reset_needed()
        if not isinstance(action, Mapping) or set(action) != {"issues"}:
            raise InputError("An action is a dict with the key issues.")
        try:
            issues = ISSUES.validate_python(action["issues"])
        except ValidationError as error:
            raise InputError(f"issues{first_problem(error.errors())}.") from None
        step, is_solved = self._episode.step(issues), self._episode.solved
        info = {
            "breakdown": step.reward.breakdown.model_dump(mode="json"),
            "cumulative_reward": step.cumulative,
        }
        observation = step.observation.model_dump()
        return observation, step.reward.score, is_solved, step.done and not is_solved, info


def _has_no_lines(name: str) -> InputError:
    return InputError(f"The task {name!r} has no lines to report; play it in CodeAnalysisEnv.")
