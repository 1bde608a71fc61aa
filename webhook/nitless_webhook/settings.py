"""What the operator sets in the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from nitless.agents.endpoint import Endpoint
from nitless.config import expanded
from nitless.errors import InputError
from nitless.github.host import Host
from nitless.proofs.environment import VARIABLE, Environment
from nitless.review.settings import OperatorSettings


class Variables(BaseModel):
    """Each field is `NITLESS_` and its name in capitals."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"NITLESS_{name.upper()}")

    app_id: Annotated[str, Field(pattern=r"^[\w.]*$")] = ""
    private_key_file: Annotated[Path, AfterValidator(expanded)] | None = None
    webhook_secret: str = Field(default="", repr=False)
    database_url: Annotated[str, Field(pattern=r"^(postgres(ql)?|sqlite)(\+\w+)?://")] | None = (
        Field(default=None, repr=False)
    )
    broker_url: Annotated[str, Field(pattern=r"^rediss?://")] | None = Field(
        default=None, repr=False
    )
    # Where GitHub reaches the server, if not at the address that it binds.
    public_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    metrics_token: str = Field(default="", repr=False)
    # Jobs at once, in each worker.
    concurrency: int = Field(default=2, ge=1, le=64)
    mirror_megabytes: int = Field(default=5000, ge=0)
    # GitHub Enterprise Server can redeliver for seven days, and what we forget counts as lost.
    retention_days: int = Field(default=30, ge=8)
    score_days: int = Field(default=365, ge=1)
    playground_runs_code: bool = False
    token_minutes: int = Field(default=480, ge=1, le=43_200)
    # Of one user, in each web process.
    requests_per_minute: int = Field(default=600, ge=1)


@dataclass(frozen=True)
class ServerSettings:
    variables: Variables
    host: Host
    endpoint: Endpoint | None
    own: OperatorSettings
    proof_env: Environment | None = None

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        try:
            variables = Variables.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            expectation = _EXPECTATIONS.get(name, problem["msg"].lower())
            raise InputError(
                f"{name} is not valid ({expectation}); correct it or unset it."
            ) from None
        # The App acts only with its installations' tokens.
        host = replace(Host.from_environment(environment), token=None)
        return cls(
            variables,
            host,
            Endpoint.from_environment(environment),
            OperatorSettings.from_environment(environment),
            Environment.named(environment.get(VARIABLE)),
        )


_EXPECTATIONS = {
    "NITLESS_APP_ID": "it should be the App's number",
    "NITLESS_DATABASE_URL": "it should begin with postgresql:// or sqlite://",
    "NITLESS_BROKER_URL": "it should begin with redis:// or rediss://",
    "NITLESS_PUBLIC_URL": "it should be an http or https address",
}
