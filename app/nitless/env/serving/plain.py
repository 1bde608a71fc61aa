"""The routes for curl: a bare observation, and a reward with its breakdown."""

from typing import Annotated

from fastapi import APIRouter, Query

from nitless.env.episode import Observation
from nitless.env.serving.sessions import Sessions, one_id
from nitless.env.shapes import Action, EpisodeId, Info, Start, State, Stepped, Tasks


def merged(query: Start, body: Start | None) -> Start:
    one_id(query.episode_id, body.episode_id if body else None)
    return query.model_copy(update=body.model_dump(exclude_defaults=True) if body else {})


def routes(sessions: Sessions) -> APIRouter:
    router = APIRouter()

    @router.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up."""
        return {"status": "ok"}

    @router.get("/tasks")
    async def tasks() -> Tasks:
        """Those in the server's task file or, with none, the generated ones."""
        return Tasks(tasks=list(sessions.library.names))

    @router.post("/reset")
    async def reset(query: Annotated[Start, Query()], body: Start | None = None) -> Observation:
        """Begin an episode. The options may stand in the query or in the body."""
        return (await sessions.reset(merged(query, body))).episode.observation

    @router.post("/step")
    async def step(action: Action, episode_id: EpisodeId | None = None) -> Stepped:
        """Grade a whole answer. It earns what it adds to the best one so far."""
        session = sessions.find(one_id(episode_id, action.episode_id))
        taken = await sessions.step(session, action)
        info = Info(cumulative_reward=taken.cumulative)
        return Stepped(
            observation=taken.observation, reward=taken.reward, done=taken.done, info=info
        )

    @router.get("/state")
    async def state(episode_id: EpisodeId | None = None) -> State:
        """Where an episode stands."""
        session = sessions.find(episode_id)
        return await session.state() if session else State()

    return router
