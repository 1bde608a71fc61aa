"""What the environment's server and its clients send each other."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from nitless.env.episode import MAX_STEPS, Observation, Reward
from nitless.env.files.written import MAX_NAME
from nitless.env.library import MAX_SEED
from nitless.review.issue import MAX_ISSUES, SentIssue

EpisodeId = Annotated[str, Field(min_length=1, max_length=255)]
_OWN_EPISODE = "A name of your choice, for an episode that no other client shares."


class Start(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str | None = Field(default=None, max_length=MAX_NAME, description="One of /tasks.")
    seed: int | None = Field(
        default=None, ge=0, le=MAX_SEED, description="Without one, a secret one is drawn."
    )
    max_steps: int = Field(default=MAX_STEPS, ge=1, le=MAX_STEPS)
    episode_id: EpisodeId | None = Field(default=None, description=_OWN_EPISODE)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """As in `/reset?task=&seed=`."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value != ""}


class Action(BaseModel):
    """A whole answer."""

    model_config = ConfigDict(extra="forbid")

    issues: list[SentIssue] = Field(max_length=MAX_ISSUES, fail_fast=True)
    episode_id: EpisodeId | None = Field(default=None, description=_OWN_EPISODE)
    metadata: dict[str, Any] | None = Field(default=None, description="Yours; it is not read.")


class Info(BaseModel):
    cumulative_reward: float


class Stepped(BaseModel):
    observation: Observation
    reward: Reward
    done: bool
    info: Info


class State(BaseModel):
    episode_id: str | None = None
    task_id: str | None = Field(default=None, description="Null before the first reset.")
    step_count: int = 0
    cumulative_reward: float = 0.0
    done: bool = False


class Tasks(BaseModel):
    tasks: list[str]
