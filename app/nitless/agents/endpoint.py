"""Which model to ask, and how much. Only the operator sets this, never a repository."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AnyHttpUrl, BaseModel, ConfigDict, Field, ValidationError

from nitless.errors import InputError, needs_extra

OPENAI = "https://api.openai.com/v1"
# On the safe side for code, which averages about four.
CHARACTERS_PER_TOKEN = 3
_USUAL_REPLY_TOKENS = 8000


def _parsable(address: str) -> str:
    AnyHttpUrl(address)
    return address


_Address = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$"), AfterValidator(_parsable)]


class Endpoint(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str = Field(max_length=1000, alias="NITLESS_MODEL")
    base_url: _Address = Field(OPENAI, alias="OPENAI_BASE_URL")
    key: Annotated[str, Field(pattern=r"^[!-~]*$")] = Field("", alias="OPENAI_API_KEY", repr=False)
    # For one review, prompts and replies together.
    token_budget: int = Field(200_000, ge=0, lt=2**31, alias="NITLESS_TOKEN_BUDGET")
    # For all reviews and answers: of one pull request, and in 24 hours.
    tokens_per_pull: int | None = Field(None, ge=0, alias="NITLESS_TOKENS_PER_PULL")
    tokens_per_outsider: int | None = Field(None, ge=0, alias="NITLESS_TOKENS_PER_OUTSIDER")
    tokens_per_day: int | None = Field(None, ge=0, alias="NITLESS_TOKENS_PER_DAY")
    context_tokens: int = Field(32_000, ge=2048, alias="NITLESS_CONTEXT_TOKENS")
    # A reasoning model's hidden thought counts against it.
    most_reply_tokens: int | None = Field(None, gt=0, alias="NITLESS_REPLY_TOKENS")
    # For one call, with its retries.
    seconds: float = Field(180, gt=0, le=3600, alias="NITLESS_MODEL_TIMEOUT")
    concurrency: int = Field(4, ge=1, le=32, alias="NITLESS_MODEL_CONCURRENCY")
    retrieval: Literal["none", "symbols", "vectors"] = Field("symbols", alias="NITLESS_RETRIEVAL")
    github_token: str = Field("", alias="GITHUB_TOKEN", repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self | None:
        """None, and so nothing is ever sent, unless a model is named."""
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        if "NITLESS_MODEL" not in given:
            return None
        try:
            endpoint = cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            expectation = _EXPECTATIONS.get(str(problem["loc"][0]), problem["msg"].lower())
            raise InputError(
                f"{problem['loc'][0]} is not valid ({expectation}); correct it or unset it."
            ) from None
        if (endpoint.most_reply_tokens or 0) > endpoint.context_tokens // 2:
            raise InputError(
                "NITLESS_REPLY_TOKENS leaves too little room for the prompt; lower it, or set"
                " NITLESS_CONTEXT_TOKENS to at least twice as much."
            )
        if endpoint.retrieval == "vectors" and not find_spec("fastembed"):
            raise InputError(needs_extra("NITLESS_RETRIEVAL=vectors", "embeddings"))
        return endpoint

    def within(self, tokens: int | None) -> Self:
        budget = self.token_budget if tokens is None else min(tokens, self.token_budget)
        return self.model_copy(update={"token_budget": budget})

    @property
    def is_openai(self) -> bool:
        return self.base_url.rstrip("/") == OPENAI

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.key, self.github_token

    @property
    def reply_tokens(self) -> int:
        usual = min(_USUAL_REPLY_TOKENS, self.context_tokens // 4)
        return min(self.most_reply_tokens or usual, self.token_budget // 4)

    @property
    def prompt_characters(self) -> int:
        """The longest prompt that leaves the reply its room."""
        return (self.context_tokens - self.reply_tokens) * CHARACTERS_PER_TOKEN


_EXPECTATIONS = {
    "OPENAI_BASE_URL": "it should be an http or https address, usually ending in /v1",
    "OPENAI_API_KEY": "it holds characters that no key has",
}
