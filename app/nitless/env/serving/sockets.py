"""OpenEnv's WebSocket. Each connection has an episode of its own, which ends with it."""

import asyncio
import uuid
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError

from nitless.env.serving.edge import REFUSALS, refusal
from nitless.env.serving.openenv import Result
from nitless.env.serving.sessions import IDLE_SECONDS, Session, Sessions
from nitless.env.shapes import Action, Start, State
from nitless.env.validation import first_problem

MOST_SOCKETS = 256
_Reply = dict[str, Any]


class _Message(BaseModel):
    type: str
    data: dict[str, Any] = {}


class Sockets:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._open = 0

    async def serve(self, socket: WebSocket) -> None:
        self._open += 1
        try:
            with suppress(WebSocketDisconnect):
                await socket.accept()
                if self._open > MOST_SOCKETS:
                    full = f"{MOST_SOCKETS} connections are open; close one first."
                    await socket.send_json(_error("CAPACITY_REACHED", full))
                else:
                    await _Conversation(self._sessions).hold(socket)
                await socket.close()
        finally:
            self._open -= 1


class _Conversation:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._session: Session | None = None

    async def hold(self, socket: WebSocket) -> None:
        while True:
            try:
                frame = await asyncio.wait_for(socket.receive(), IDLE_SECONDS)
            except TimeoutError:
                return
            if frame["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            if not (reply := await self._answer(frame.get("text") or frame.get("bytes") or "")):
                return
            await socket.send_json(reply)

    async def _answer(self, frame: str | bytes) -> _Reply | None:
        """None ends the conversation."""
        try:
            return await self._obey(_Message.model_validate_json(frame))
        except ValidationError as error:
            is_json = error.errors()[0]["type"] != "json_invalid"
            code = "VALIDATION_ERROR" if is_json else "INVALID_JSON"
            return _error(code, f"{first_problem(error.errors())}.")
        except REFUSALS as error:
            return _error("EXECUTION_ERROR", refusal(error)[1])

    async def _obey(self, message: _Message) -> _Reply | None:
        match message.type:
            case "reset":
                start = Start.model_validate(message.data)
                start.episode_id = start.episode_id or str(uuid.uuid4())
                self._session = await self._sessions.begin(start)
                return _reply("observation", Result(observation=self._session.episode.observation))
            case "step":
                step = await self._sessions.step(self._session, Action.model_validate(message.data))
                return _reply("observation", Result.of(step))
            case "state":
                return _reply("state", await self._session.state() if self._session else State())
            case "close":
                return None
        return _error("UNKNOWN_TYPE", "A message's type is reset, step, state or close.")


def _reply(kind: str, data: BaseModel) -> _Reply:
    return {"type": kind, "data": data.model_dump(mode="json")}


def _error(code: str, message: str) -> _Reply:
    return {"type": "error", "data": {"message": message, "code": code}}
