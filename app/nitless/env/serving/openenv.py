"""The OpenEnv protocol over HTTP. Its reward is one number, so the breakdown goes in `metadata`."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ValidationError

from nitless import __version__
from nitless.env.episode import Observation, Step
from nitless.env.serving.plain import merged
from nitless.env.serving.sessions import Sessions, one_id
from nitless.env.shapes import Action, EpisodeId, Start, State

DESCRIPTION = "Find and fix the faults in a program. Fixes are checked, and false alarms cost."
_INVALID_REQUEST, _NO_SUCH_METHOD = -32600, -32601


class Wrapped(BaseModel):
    action: Action
    episode_id: EpisodeId | None = None


class Result(BaseModel):
    observation: Observation
    reward: float | None = None
    done: bool = False
    metadata: dict[str, Any] = {}

    @classmethod
    def of(cls, step: Step) -> Self:
        metadata = step.reward.model_dump(mode="json", exclude={"score"})
        return cls(
            observation=step.observation,
            reward=step.reward.score,
            done=step.done,
            metadata=metadata | {"cumulative_reward": step.cumulative},
        )


class _Call(BaseModel):
    method: str
    id: int | str | None = None


def routes(sessions: Sessions) -> APIRouter:
    router = APIRouter()

    @router.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up."""
        return {"status": "healthy"}

    @router.get("/metadata")
    async def metadata() -> dict[str, str]:
        """What this environment is."""
        return {"name": "nitless", "description": DESCRIPTION, "version": __version__}

    @router.get("/schema")
    async def schema() -> dict[str, Any]:
        """The JSON Schemas of an action, an observation and the state."""
        shapes = Action, Observation, State
        return {shape.__name__.lower(): shape.model_json_schema() for shape in shapes}

    @router.post("/reset")
    async def reset(query: Annotated[Start, Query()], body: Start | None = None) -> Result:
        """Begin an episode."""
        return Result(observation=(await sessions.reset(merged(query, body))).episode.observation)

    @router.post("/step")
    async def step(body: Wrapped, episode_id: EpisodeId | None = None) -> Result:
        """Grade a whole answer. It earns what it adds to the best one so far."""
        session = sessions.find(one_id(episode_id, body.episode_id, body.action.episode_id))
        return Result.of(await sessions.step(session, body.action))

    @router.get("/state")
    async def state(episode_id: EpisodeId | None = None) -> State:
        """Where an episode stands."""
        session = sessions.find(episode_id)
        return await session.state() if session else State()

    @router.post("/mcp")
    async def mcp(request: Request) -> dict[str, Any]:
        """JSON-RPC, which the protocol requires. This environment has no tools."""
        try:
            call = _Call.model_validate_json(await request.body())
        except ValidationError:
            error = {"code": _INVALID_REQUEST, "message": "This is not a JSON-RPC request."}
            return {"jsonrpc": "2.0", "id": None, "error": error}
        if call.method == "tools/list":
            return {"jsonrpc": "2.0", "id": call.id, "result": {"tools": []}}
        error = {"code": _NO_SUCH_METHOD, "message": "There are no tools; use reset and step."}
        return {"jsonrpc": "2.0", "id": call.id, "error": error}

    return router
