"""Asking the model: secrets masked, replies typed and cached, and spending within the budget."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from pydantic import BaseModel, ValidationError

from nitless.agents.endpoint import CHARACTERS_PER_TOKEN, Endpoint
from nitless.agents.failures import BudgetError, MisconfiguredError, ModelError, OutageError
from nitless.agents.prompt import Prompt
from nitless.change.secrets import masked
from nitless.config import Settings
from nitless.finding import Usage

# These take a second to import, which a review with no model need not spend.
if TYPE_CHECKING:
    from nitless.agents.wire import Completion, Wire
    from nitless.store.cache import Cache

_Reply = TypeVar("_Reply", bound=BaseModel)

# With no JSON mode, a model may fence the answer and say a word around that. Some think aloud
# first, and their chat template may have opened the thought for them.
_WRAPPED = re.compile(
    r"(?:(?![{`]).*?</think>\s*+)?(?:[^`{]*+```\w*+)?(.*?)(?:```[^`}]*+)?", re.DOTALL
)
# Ollama drops the start of a prompt that is too long, and says so only in its count.
_SMALLEST_WINDOW = 2000
_MOST_CHARACTERS_PER_TOKEN = 8


class Model:
    """One for each review or answer, as it keeps the account."""

    def __init__(self, endpoint: Endpoint, cache: "Cache") -> None:
        self.endpoint, self.cache = endpoint, cache
        self.usage = Usage(model=endpoint.model)
        self._outage: OutageError | None = None
        if not endpoint.key and endpoint.is_openai:
            self._outage = MisconfiguredError("has no key; set OPENAI_API_KEY")

    @classmethod
    def open(cls, endpoint: Endpoint | None, scope: str, settings: Settings) -> Self | None:
        """`scope` names the repository, whose cache no other may use."""
        if not endpoint or not settings.use_model:
            return None
        from nitless.store.cache import Cache

        return cls(endpoint.within(settings.token_budget), Cache(scope))

    def ask(self, prompts: Sequence[Prompt], shape: type[_Reply]) -> list[_Reply | ModelError]:
        """All in one round. A failure takes the place of its answer."""
        prompts = [Prompt(each.system, self._safe(each.user)) for each in prompts]
        answers: dict[Prompt, _Reply | ModelError] = {}
        wanted, left = [], self.endpoint.token_budget - self.usage.tokens
        for prompt in dict.fromkeys(prompts):
            most_tokens = len(prompt) // CHARACTERS_PER_TOKEN + self.endpoint.reply_tokens
            if cached := self._cached(prompt, shape):
                answers[prompt] = cached
            elif most_tokens > left:
                answers[prompt] = BudgetError()
            else:
                wanted.append(prompt)
                left -= most_tokens
        if wanted:
            import asyncio

            answers |= zip(wanted, asyncio.run(self._ask_all(wanted, shape)), strict=True)
        return [answers[prompt] for prompt in prompts]

    @cached_property
    def _wire(self) -> "Wire":
        from nitless.agents.wire import Wire

        return Wire(self.endpoint)

    def _safe(self, text: str) -> str:
        """A path may hold bytes that are not Unicode, which no request can carry."""
        return masked(text, self.endpoint.secrets).encode(errors="replace").decode()

    def _key(self, prompt: Prompt) -> object:
        return self.endpoint.base_url, self.endpoint.model, prompt.system, prompt.user

    def _cached(self, prompt: Prompt, shape: type[_Reply]) -> _Reply | None:
        try:
            reply = shape.model_validate_json(self.cache.get("reply", self._key(prompt)) or "")
        except ValidationError:
            return None
        self.usage.cached_calls += 1
        return reply

    async def _ask_all(
        self, prompts: Sequence[Prompt], shape: type[_Reply]
    ) -> list[_Reply | ModelError]:
        import asyncio

        turns = asyncio.Semaphore(self.endpoint.concurrency)

        async def ask(prompt: Prompt) -> _Reply | ModelError:
            async with turns:
                if self._outage:
                    return self._outage
                self.usage.calls += 1
                self.usage.prompt_characters += len(prompt)
                try:
                    return self._accept(prompt, await wire.complete(prompt, shape), shape)
                except ModelError as error:
                    self._outage = error if isinstance(error, OutageError) else self._outage
                    return error

        try:
            async with self._wire as wire:
                return await asyncio.gather(*map(ask, prompts))
        except MisconfiguredError as error:
            return [error] * len(prompts)

    def _accept(self, prompt: Prompt, completion: "Completion", shape: type[_Reply]) -> _Reply:
        read, written = completion.prompt_tokens, completion.completion_tokens
        self.usage.prompt_tokens += read or len(prompt) // CHARACTERS_PER_TOKEN
        self.usage.completion_tokens += written or len(completion.text) // CHARACTERS_PER_TOKEN
        if completion.flaw:
            raise ModelError(completion.flaw)
        if _SMALLEST_WINDOW <= read < len(prompt) // _MOST_CHARACTERS_PER_TOKEN:
            raise ModelError("read only part of the prompt; set NITLESS_CONTEXT_TOKENS to its size")
        unwrapped = _WRAPPED.fullmatch(completion.text.strip())
        try:
            reply = shape.model_validate_json(unwrapped[1] if unwrapped else "")
        except ValidationError as error:
            raise ModelError("did not answer in the JSON that was asked for") from error
        if getattr(reply, "is_whole", True):
            self.cache.put("reply", self._key(prompt), reply.model_dump_json().encode())
        return reply
