"""Several attempts at one task, each paid only for what it adds to the best before it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from nitless.env.feedback import HOW_TO_ANSWER, feedback
from nitless.env.reward import Breakdown, grade
from nitless.env.task import Task
from nitless.errors import InputError
from nitless.review.issue import MAX_ISSUES, Issue

MAX_STEPS = 8
SOLVED = 0.99


class EpisodeOverError(InputError):
    pass


class Observation(BaseModel):
    model_config = ConfigDict(frozen=True)

    task_id: str
    code: str
    language: str
    task_description: str
    step_count: int
    previous_feedback: str = Field(description="Empty before the first step.")


class Reward(BaseModel):
    model_config = ConfigDict(frozen=True)

    score: float = Field(ge=0, le=1, description="What the answer adds to the best one before it.")
    breakdown: Breakdown
    feedback: str


@dataclass(frozen=True)
class Step:
    observation: Observation
    reward: Reward
    done: bool
    # The sum of the episode's scores, which is the total of its best answer.
    cumulative: float


def check_length(max_steps: int) -> None:
    if not 1 <= max_steps <= MAX_STEPS:
        raise InputError(f"An episode has 1 to {MAX_STEPS} steps, not {max_steps}.")


class Attempts(ABC):
    """For one thread at a time. A step that raises has changed nothing."""

    def __init__(self, max_steps: int, **shown: str) -> None:
        check_length(max_steps)
        self.max_steps = max_steps
        self.cumulative = 0.0
        self.observation = Observation(**shown, step_count=0, previous_feedback="")

    @property
    def step_count(self) -> int:
        return self.observation.step_count

    @property
    def solved(self) -> bool:
        return self.cumulative >= SOLVED

    @property
    def done(self) -> bool:
        return self.solved or self.step_count >= self.max_steps

    def step(self, issues: Sequence[Issue]) -> Step:
        """Grade a whole answer. `ToolError` means that its fixes could not be checked."""
        if self.done:
            raise EpisodeOverError("The episode is over; reset to start another.")
        if len(issues) > MAX_ISSUES:
            raise InputError(f"An answer has at most {MAX_ISSUES} issues, not {len(issues)}.")
        breakdown = self._grade(issues)
        gain = round(max(0.0, breakdown.total - self.cumulative), 6)
        said = self._feedback(breakdown, gain)
        self.cumulative = max(self.cumulative, breakdown.total)
        self.observation = self.observation.model_copy(
            update={"step_count": self.step_count + 1, "previous_feedback": said}
        )
        reward = Reward(score=gain, breakdown=breakdown, feedback=said)
        return Step(self.observation, reward, self.done, self.cumulative)

    @abstractmethod
    def _grade(self, issues: Sequence[Issue]) -> Breakdown: ...

    @abstractmethod
    def _feedback(self, breakdown: Breakdown, gain: float) -> str: ...


class Episode(Attempts):
    """At a task whose faults are on lines."""

    def __init__(self, task: Task, max_steps: int = MAX_STEPS) -> None:
        super().__init__(
            max_steps,
            task_id=task.id,
            code=task.code,
            language=task.language,
            task_description=f"{task.description}\n\n{HOW_TO_ANSWER}",
        )
        self.task = task

    def _grade(self, issues: Sequence[Issue]) -> Breakdown:
        breakdown = grade(self.task, issues)
        # Otherwise a solver could flag half of the lines at no cost, and read off the count.
        if issues and not breakdown.total and self.step_count + 1 < self.max_steps:
            return Breakdown(withheld=True)
        return breakdown

    def _feedback(self, breakdown: Breakdown, gain: float) -> str:
        return feedback(breakdown, gain)
