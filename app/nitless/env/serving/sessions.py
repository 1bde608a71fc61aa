"""The episodes in progress. Only the event loop touches these; grading goes to threads."""

import asyncio
import os
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from nitless.env.episode import Attempts, Step
from nitless.env.library import MAX_SEED, Library
from nitless.env.shapes import Action, Start, State

MOST_EPISODES = 1000
IDLE_SECONDS = 30 * 60
# More at once would slow each run of a fix towards its time limit, and so change rewards.
_GRADED_AT_ONCE = max(2, os.cpu_count() or 1)


@dataclass
class Session:
    episode_id: str | None
    episode: Attempts
    used_at: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def state(self) -> State:
        async with self.turn:
            return State(
                episode_id=self.episode_id,
                task_id=self.episode.observation.task_id,
                step_count=self.episode.step_count,
                cumulative_reward=self.episode.cumulative,
                done=self.episode.done,
            )


class Sessions:
    """By id. The one without an id is for clients that pass none, and never expires."""

    def __init__(self, library: Library, clock: Callable[[], float] = time.monotonic) -> None:
        self.library, self._clock = library, clock
        self._shared: Session | None = None
        # The one that was used longest ago comes first.
        self._named: dict[str, Session] = {}
        self._working = asyncio.Semaphore(_GRADED_AT_ONCE)

    async def begin(self, start: Start) -> Session:
        """One that is not kept here."""
        library = self.library
        seed = secrets.randbelow(MAX_SEED) if start.seed is None else start.seed
        name = start.task or library.names[seed % len(library.names) if library.own else 0]
        async with self._working:
            episode = await run_in_threadpool(library.episode, name, seed, start.max_steps)
        return Session(start.episode_id, episode, self._clock())

    async def reset(self, start: Start) -> Session:
        session = await self.begin(start)
        if start.episode_id is None:
            self._shared = session
            return session
        self._named.pop(start.episode_id, None)
        self._make_room()
        self._named[start.episode_id] = session
        return session

    async def step(self, session: Session | None, action: Action) -> Step:
        if session is None:
            raise HTTPException(409, "No episode has begun; reset first.")
        async with session.turn, self._working:
            return await run_in_threadpool(session.episode.step, action.issues)

    def find(self, episode_id: str | None) -> Session | None:
        if episode_id is None:
            return self._shared
        self._expire()
        if not (session := self._named.pop(episode_id, None)):
            raise HTTPException(
                404,
                f"There is no episode {episode_id!a}; reset with that episode_id first. One"
                f" expires after {IDLE_SECONDS // 60} idle minutes.",
            )
        session.used_at = self._clock()
        self._named[episode_id] = session
        return session

    def _expire(self) -> None:
        while self._named:
            name, oldest = next(iter(self._named.items()))
            if self._clock() - oldest.used_at < IDLE_SECONDS:
                return
            del self._named[name]

    def _make_room(self) -> None:
        """An episode in progress is never dropped for another's sake."""
        self._expire()
        if len(self._named) < MOST_EPISODES:
            return
        finished = next((name for name, each in self._named.items() if each.episode.done), None)
        if finished is None:
            raise HTTPException(
                429, f"{MOST_EPISODES:,} episodes are in progress; finish one, or reuse its id."
            )
        del self._named[finished]


def one_id(*given: str | None) -> str | None:
    """It may stand in the query or in the body."""
    if len(ids := set(given) - {None}) > 1:
        raise HTTPException(422, "The request has two different episode_ids; give one.")
    return ids.pop() if ids else None
