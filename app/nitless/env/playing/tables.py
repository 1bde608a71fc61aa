"""Where episodes are played: in this process, or on a server."""

import uuid
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from nitless.env.episode import Observation, Step
from nitless.env.files.written import MAX_NAME
from nitless.env.shapes import Action, Start, Stepped, Tasks
from nitless.errors import InputError, ToolError
from nitless.review.issue import Issue

_Shape = TypeVar("_Shape", bound=BaseModel)
_PATIENCE_SECONDS = 120
_LONGEST_DETAIL = 300


class Game(Protocol):
    @property
    def observation(self) -> Observation: ...

    def step(self, issues: Sequence[Issue]) -> Step: ...


class Table(Protocol):
    """A `Library` is one."""

    @property
    def names(self) -> Sequence[str]: ...

    def episode(self, name: str, seed: int, max_steps: int) -> Game: ...


class Remote:
    """It is sent no token."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    @property
    def names(self) -> Sequence[str]:
        return self.ask("GET", "tasks", Tasks).tasks

    def episode(self, name: str, seed: int, max_steps: int) -> Game:
        episode_id = uuid.uuid4().hex
        start = Start(task=name[:MAX_NAME], seed=seed, max_steps=max_steps, episode_id=episode_id)
        return _RemoteGame(self, episode_id, self.ask("POST", "reset", Observation, start))

    def ask(self, method: str, path: str, shape: type[_Shape], body: Any = None) -> _Shape:
        json = body and body.model_dump(mode="json")
        try:
            response = self._client.request(method, path, json=json, timeout=_PATIENCE_SECONDS)
        except httpx.HTTPError as error:
            raise ToolError(
                f"The environment's server did not answer ({error}); check --url or ENV_BASE_URL."
            ) from error
        if not response.is_success:
            kind = InputError if response.status_code in (404, 422) else ToolError
            said = response.text[:_LONGEST_DETAIL]
            raise kind(f"The environment's server answered {response.status_code}: {said}")
        try:
            return shape.model_validate_json(response.content)
        except ValidationError as error:
            raise ToolError(
                "That server is no Nitless environment; give the address that `nitless env serve`"
                " prints."
            ) from error


class _RemoteGame:
    def __init__(self, remote: Remote, episode_id: str, observation: Observation) -> None:
        self._remote, self._episode_id = remote, episode_id
        self.observation = observation

    def step(self, issues: Sequence[Issue]) -> Step:
        action = Action.model_validate(
            {"issues": map(dict, issues), "episode_id": self._episode_id}
        )
        said = self._remote.ask("POST", "step", Stepped, action)
        self.observation = said.observation
        return Step(said.observation, said.reward, said.done, said.info.cumulative_reward)
