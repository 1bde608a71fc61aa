"""The caller's own account and quota."""

from ..accounts import NOT_ACCESSIBLE, is_bot
from ..payloads.common import user_json
from ..wire import ApiError
from .call import Call
from .routing import Routes

routes = Routes(None)


@routes.on("GET", "/user")
def get_user(call: Call) -> dict:
    login = call.signed_in().login
    if is_bot(login):
        raise ApiError(403, NOT_ACCESSIBLE)
    return user_json(call.site, login)


@routes.on("GET", "/rate_limit")
def get_rate_limit(call: Call) -> dict:
    if call.site.enterprise:
        raise ApiError(404, "Rate limiting is not enabled.")
    names = ("core", "graphql", "search")
    budget = call.caller.budget if call.caller else None
    resources = {name: call.site.quota.state(budget, name) for name in names}
    return {"resources": resources, "rate": resources["core"]}
