"""One chat completion from any OpenAI-compatible server, however little of the API it has."""

import asyncio
import re
from typing import Any, NamedTuple, Self

import openai
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from nitless.agents.endpoint import OPENAI, Endpoint
from nitless.agents.failures import MisconfiguredError, ModelError, OutageError
from nitless.agents.prompt import Prompt
from nitless.change.secrets import masked

_RETRIES = 2
_CONNECT_SECONDS = 10
_TOO_LONG = re.compile(
    r"context.{0,20}(length|window|size)|too (long|large)|maximum.{0,30}(tokens|length)", re.I
)
_ABOUT_FORMAT = re.compile(r"response_format|json_schema|json_object|grammar|structured", re.I)
_CAPS = ("max_tokens", "max_completion_tokens")


class Completion(NamedTuple):
    text: str
    # Why the text is not the whole answer, if it is not.
    flaw: str | None
    # Zero where the server does not say.
    prompt_tokens: int
    completion_tokens: int


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Answer(BaseModel):
    """The library does not check what it is sent, and servers send errors with status 200."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Wire:
    """Each `async with` block is one round of calls."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # What the server has not yet refused.
        self._formats = ["json_schema", "json_object", None]
        self._cap = _CAPS[endpoint.base_url == OPENAI]

    async def __aenter__(self) -> Self:
        endpoint = self._endpoint
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            # The library refuses an empty key, which a local server does not need.
            api_key=endpoint.key or "none",
            max_retries=_RETRIES,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(self, prompt: Prompt, shape: type[BaseModel]) -> Completion:
        seconds = self._endpoint.seconds
        try:
            # One deadline for retries, waits and a reply that trickles in.
            async with asyncio.timeout(seconds):
                return _completion(await self._negotiate(prompt, shape))
        except TimeoutError as error:
            raise OutageError(
                f"gave no answer in {seconds:g} s; try again, or raise NITLESS_MODEL_TIMEOUT"
            ) from error
        except openai.APIConnectionError as error:
            raise OutageError("could not be reached; check OPENAI_BASE_URL") from error
        except openai.APIStatusError as error:
            failure = _failure(error)
            # A refusal of the key may quote a part of it.
            if not isinstance(failure, MisconfiguredError):
                failure.said = masked(error.response.text, self._endpoint.secrets)[:300]
            raise failure from error

    async def _negotiate(self, prompt: Prompt, shape: type[BaseModel]) -> bytes:
        has_swapped_cap = False
        while True:
            form, cap = self._formats[0], self._cap
            try:
                return await self._request(prompt, _response_format(form, shape), cap)
            except openai.APIStatusError as error:
                said = error.response.text
                is_refused = error.status_code in (400, 422, 501) and not _TOO_LONG.search(said)
                if is_refused and cap in said and not has_swapped_cap:
                    self._cap, has_swapped_cap = _CAPS[cap == _CAPS[0]], True
                elif form and (is_refused or _ABOUT_FORMAT.search(said)):
                    self._formats = [each for each in self._formats if each != form]
                else:
                    raise

    async def _request(self, prompt: Prompt, form: dict[str, Any], cap: str) -> bytes:
        response = await self._client.chat.completions.with_raw_response.create(
            model=self._endpoint.model,
            messages=[
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            extra_body={cap: self._endpoint.reply_tokens, **form},
        )
        return response.content


def _response_format(form: str | None, shape: type[BaseModel]) -> dict[str, Any]:
    if form != "json_schema":
        return {"response_format": {"type": form}} if form else {}
    schema = openai.pydantic_function_tool(shape)["function"]["parameters"]
    described = {"name": shape.__name__, "strict": True, "schema": schema}
    return {"response_format": {"type": form, "json_schema": described}}


def _completion(body: bytes) -> Completion:
    try:
        answer = _Answer.model_validate_json(body)
    except ValidationError as error:
        raise ModelError(
            "sent no chat completion; check that OPENAI_BASE_URL ends in /v1"
        ) from error
    choice, usage = answer.choices[0], answer.usage or _Usage()
    flaw = None
    if choice.message.refusal or choice.finish_reason == "content_filter":
        flaw = "refused to answer"
    elif choice.finish_reason == "length":
        flaw = "ran out of room for its answer"
    text = choice.message.content or ""
    return Completion(text, flaw, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _failure(error: openai.APIStatusError) -> ModelError:
    """The server's own words are not repeated: some echo the key or the prompt."""
    status = error.status_code
    if status in (401, 403):
        return MisconfiguredError(f"refused the key ({status}); check OPENAI_API_KEY")
    if status == 404:
        return MisconfiguredError("was not found (404); check NITLESS_MODEL and OPENAI_BASE_URL")
    if status == 413 or (status != 429 and _TOO_LONG.search(error.response.text)):
        return ModelError("has too small a context window; set NITLESS_CONTEXT_TOKENS to its size")
    if status == 429:
        return OutageError("is over its rate limit or quota (429); check the account, or wait")
    remedy = "try again later" if status >= 500 else "`nitless doctor` shows what it says"
    return ModelError(f"answered {status}; {remedy}")
