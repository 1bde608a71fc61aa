"""The model for one review or answer, with as many tokens as the caps leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from nitless.agents.client import Model
from nitless.config import Settings
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi


class Allowance(NamedTuple):
    model: Model | None = None
    # What keeps the model away, or its budget down.
    limit: str | None = None


@contextmanager
def metered(
    api: PullApi, pull: Pull, operator: Operator, settings: Settings, spender: str, spent: int = 0
) -> Iterator[Allowance]:
    """`spender` is whose doing it is. `spent` is what GitHub says that the pull request has had."""
    if not (endpoint := operator.endpoint) or not settings.use_model:
        yield Allowance()
        return
    from nitless.store.cache import Cache
    from nitless.store.spending import Caps, Meter

    caps = Caps(endpoint.tokens_per_pull, endpoint.tokens_per_outsider, endpoint.tokens_per_day)
    is_outsider = caps.outsider is not None and not api.is_collaborator(spender)
    if is_outsider and caps.outsider == 0:
        yield Allowance(limit="the operator gives outside authors no tokens")
        return
    cache = operator.cache or Cache(f"{api.host.server_url} {pull.base.repo.id}")
    endpoint = endpoint.within(settings.token_budget)
    if caps == Caps():
        yield Allowance(Model(endpoint, cache))
        return
    meter = Meter(cache.engine, cache.scope, api.ref.number, spender if is_outsider else "")
    tokens, cap = meter.reserve(endpoint.token_budget, caps, spent)
    model = Model(endpoint.within(tokens), cache)
    try:
        yield Allowance(model, cap and f"the operator's cap {cap} left it {tokens:,} tokens")
    finally:
        meter.settle(model.usage.tokens)
