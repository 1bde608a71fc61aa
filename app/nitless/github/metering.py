"""The model for one review or answer, with as many tokens as the caps leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.config import Settings
from nitless.finding import MODEL, Skipped
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.review.report import Report

if TYPE_CHECKING:
    from nitless.store.cache import Cache
    from nitless.store.spending import Caps


class Allowance(NamedTuple):
    model: Model | None = None
    # What keeps the model away, or its budget down.
    limit: str | None = None

    def noted_in(self, report: Report) -> Report:
        if self.limit and not self.model:
            return replace(report, skipped=(*report.skipped, Skipped(f"the {MODEL}", self.limit)))
        if self.limit and any(failure.what == MODEL for failure in report.failures):
            limited = Skipped(MODEL, f"is limited: {self.limit}")
            return replace(report, failures=(limited, *report.failures))
        return report


@contextmanager
def metered(
    api: PullApi, pull: Pull, operator: Operator, settings: Settings, spender: str, spent: int = 0
) -> Iterator[Allowance]:
    """`spender` is whose doing it is. `spent` is what GitHub says that the pull request has had."""
    if not (endpoint := operator.endpoint) or not settings.use_model:
        yield Allowance()
        return
    from nitless.store.cache import Cache
    from nitless.store.spending import Caps

    caps = Caps(endpoint.tokens_per_pull, endpoint.tokens_per_outsider, endpoint.tokens_per_day)
    is_outsider = caps.outsider is not None and not api.is_collaborator(spender)
    if is_outsider and caps.outsider == 0:
        yield Allowance(limit="the operator gives outside authors no tokens")
        return
    cache = operator.cache or Cache(f"{api.host.server_url} {pull.base.repo.id}")
    endpoint, outsider = endpoint.within(settings.token_budget), spender if is_outsider else ""
    with _capped(endpoint, cache, caps, api.ref.number, outsider, spent) as allowance:
        yield allowance


@contextmanager
def metered_alone(
    endpoint: Endpoint | None, cache: "Cache", settings: Settings
) -> Iterator[Allowance]:
    """For work on no pull request, which only the day's cap holds."""
    if not endpoint or not settings.use_model:
        yield Allowance()
        return
    from nitless.store.spending import Caps

    caps = Caps(day=endpoint.tokens_per_day)
    with _capped(endpoint.within(settings.token_budget), cache, caps, 0, "", 0) as allowance:
        yield allowance


@contextmanager
def _capped(
    endpoint: Endpoint, cache: "Cache", caps: "Caps", number: int, outsider: str, spent: int
) -> Iterator[Allowance]:
    from nitless.store.spending import Caps, Meter

    if caps == Caps():
        yield Allowance(Model(endpoint, cache))
        return
    meter = Meter(cache.engine, cache.scope, number, outsider)
    tokens, cap = meter.reserve(endpoint.token_budget, caps, spent)
    model = Model(endpoint.within(tokens), cache)
    try:
        yield Allowance(model, cap and f"the operator's cap {cap} left it {tokens:,} tokens")
    finally:
        meter.settle(model.usage.tokens)
