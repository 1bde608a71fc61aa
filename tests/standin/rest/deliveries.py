"""The log of an App's webhook deliveries, and redelivery."""

import time
from urllib.parse import urlencode

from .. import limits
from ..payloads.apps import delivery_json
from ..wire import ApiError, Response, not_found
from .call import Call
from .routing import Routes

routes = Routes(None)

_STATUS_CODES = {None: range(600), "success": range(200, 400), "failure": range(400, 600)}


@routes.on("GET", "/app/hook/deliveries", jwt=True)
def list_deliveries(call: Call) -> Response:
    codes = _STATUS_CODES.get(call.query.get("status"))
    if codes is None:
        raise ApiError(422, "The status must be success or failure.")
    found = [each for each in reversed(call.app.deliveries) if each.status_code in codes]
    if cursor := call.query.get("cursor"):
        if not (last := cursor.removeprefix("v1_")).isdecimal():
            raise ApiError(400, "The cursor is not valid.")
        found = [each for each in found if each.id < int(last)]
    shown, headers = found[: call.page_size()], {}
    if len(shown) < len(found):
        query = urlencode({**call.query, "cursor": f"v1_{shown[-1].id}"})
        headers["link"] = f'<{call.site.server_url}{call.request.path}?{query}>; rel="next"'
    return Response([delivery_json(each) for each in shown], headers=headers)


@routes.on("POST", "/app/hook/deliveries/{delivery_id}/attempts", jwt=True)
def redeliver(call: Call) -> Response:
    wanted = int(call.arguments["delivery_id"])
    delivery = next((each for each in call.app.deliveries if each.id == wanted), None)
    if delivery is None:
        raise not_found()
    if delivery.delivered_at < time.time() - limits.REDELIVERY_SECONDS:
        raise ApiError(422, "The delivery is too old to be redelivered.")
    call.app.webhook.redeliver(delivery.message)
    return Response({}, 202)
