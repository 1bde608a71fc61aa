"""One chat completion from any OpenAI-compatible server, however little of the API it has."""

import asyncio
import re
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import parse_qsl

import openai
from pydantic import BaseModel, Field, ValidationError

from nitless.agents.endpoint import Endpoint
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
# Codes of errors that come with status 400, as a refused parameter does. The Hugging Face router
# sends the first kind, and Azure the second.
_NO_SUCH_MODEL = ("model_not_found", "model_not_supported")
_FILTERED = "content_filter"
_REFUSED = "refused to answer"
# Past any model's window. Sums of these must fit a marker and a column.
_Tokens = Annotated[int, Field(ge=0, le=20_000_000)]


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
    prompt_tokens: _Tokens | None = None
    completion_tokens: _Tokens | None = None


class _Answer(BaseModel):
    """The library does not check what it is sent, and servers send errors with status 200."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Wire:
    """Each `async with` block is one round of calls."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # The first is what the server last accepted.
        self._formats = ["json_schema", "json_object", None]
        self._cap = _CAPS[endpoint.is_openai]

    async def __aenter__(self) -> Self:
        endpoint = self._endpoint
        # The library would add its path to the end of a query, such as Azure's `api-version`.
        address, _, query = endpoint.base_url.partition("?")
        try:
            self._client = openai.AsyncOpenAI(
                base_url=address,
                default_query=dict(parse_qsl(query)),
                # It refuses an empty key, which a local server does not need.
                api_key=endpoint.key or "none",
                max_retries=_RETRIES,
                timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            )
        # It reads these variables by itself. Its own words could quote a proxy's password.
        except (ImportError, ValueError) as error:
            raise MisconfiguredError(
                "cannot be reached through this proxy; name an http one in HTTPS_PROXY,"
                " and unset ALL_PROXY"
            ) from error
        except OSError as error:
            raise MisconfiguredError(
                "cannot be reached with these certificates; check SSL_CERT_FILE"
            ) from error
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
        """Only what worked is remembered, as a server may have refused just this prompt."""
        formats, cap, has_swapped_cap = self._formats, self._cap, False
        while True:
            try:
                body = await self._request(prompt, _response_format(formats[0], shape), cap)
            except openai.APIStatusError as error:
                said, is_refused = error.response.text, _may_refuse_a_parameter(error)
                if is_refused and cap in said and not has_swapped_cap:
                    cap, has_swapped_cap = _CAPS[cap == _CAPS[0]], True
                elif formats[0] and (is_refused or _ABOUT_FORMAT.search(said)):
                    formats = formats[1:]
                else:
                    raise
            else:
                self._formats, self._cap = formats, cap
                return body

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


def _may_refuse_a_parameter(error: openai.APIStatusError) -> bool:
    is_explained = error.code in (*_NO_SUCH_MODEL, _FILTERED)
    is_too_long = _TOO_LONG.search(error.response.text)
    return error.status_code in (400, 422, 501) and not is_explained and not is_too_long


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
    if choice.message.refusal or choice.finish_reason == _FILTERED:
        flaw = _REFUSED
    elif choice.finish_reason == "length":
        flaw = "ran out of room for its answer; raise NITLESS_REPLY_TOKENS"
    text = choice.message.content or ""
    return Completion(text, flaw, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _failure(error: openai.APIStatusError) -> ModelError:
    """The server's own words are not repeated: some echo the key or the prompt."""
    status = error.status_code
    if status in (401, 403):
        return MisconfiguredError(f"refused the key ({status}); check OPENAI_API_KEY")
    if status == 404 or error.code in _NO_SUCH_MODEL:
        return MisconfiguredError(
            f"was not found ({status}); check NITLESS_MODEL and OPENAI_BASE_URL"
        )
    if error.code == _FILTERED:
        return ModelError(_REFUSED)
    if status in (402, 429):
        return OutageError(
            f"is over its rate limit or quota ({status}); check the account, or wait"
        )
    if status == 413 or _TOO_LONG.search(error.response.text):
        return ModelError("has too small a context window; set NITLESS_CONTEXT_TOKENS to its size")
    remedy = "try again later" if status >= 500 else "`nitless doctor` shows what it says"
    return ModelError(f"answered {status}; {remedy}")
