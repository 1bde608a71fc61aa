"""`POST /webhook`."""

import asyncio
import hashlib
import hmac
import re

from fastapi import APIRouter, HTTPException, Request
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from nitless_webhook.credentials import Identity
from nitless_webhook.logs import about, log
from nitless_webhook.receiver.inbox import Inbox
from nitless_webhook.receiver.intake import HANDLED
from nitless_webhook.receiver.metrics import Metrics
from nitless_webhook.receiver.payloads import NAME, Envelope, Incoming, Payload

# GitHub sends nothing larger.
_MOST_BYTES = 25 * 2**20
_BODY_SECONDS = 30


def routes(identity: Identity, inbox: Inbox, metrics: Metrics) -> APIRouter:
    router = APIRouter()

    @router.post("/webhook", status_code=202)
    async def webhook(request: Request) -> dict[str, str]:
        guid = request.headers.get("x-github-delivery", "")
        with about(delivery=guid[:100]), metrics.answer_seconds.time():
            try:
                status = await take(request, guid)
            except HTTPException as refusal:
                metrics.deliveries.labels("refused").inc()
                log.warning("Refused: %s", refusal.detail)
                raise
            metrics.deliveries.labels(status).inc()
            log.info("Delivery %s.", status)
            return {"status": status}

    async def take(request: Request, guid: str) -> str:
        if not (credentials := identity.known or await asyncio.to_thread(identity.load)):
            raise HTTPException(
                503, "No App is configured; open the set-up link in the server's log."
            )
        body = await _signed_body(request, credentials.webhook_secret)
        incoming = _parsed(guid, request.headers.get("x-github-event", ""), body)
        jobs = await asyncio.wrap_future(inbox.store(incoming))
        return "duplicate" if jobs is None else "queued" if jobs else "stored"

    return router


async def _signed_body(request: Request, secret: str) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {_MOST_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > _MOST_BYTES:
        raise too_large
    unsigned = HTTPException(
        401, "X-Hub-Signature-256 is missing or wrong; check the webhook secret."
    )
    if not (signature := request.headers.get("x-hub-signature-256")):
        raise unsigned
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "The body did not arrive.") from error
    expected = f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        raise unsigned
    return bytes(body)


def _parsed(guid: str, event: str, body: bytes) -> Incoming:
    if not (re.fullmatch(NAME, guid) and re.fullmatch(NAME, event)):
        raise HTTPException(400, "X-GitHub-Delivery or X-GitHub-Event is missing or malformed.")
    try:
        envelope = Envelope.model_validate_json(body)
        action = str(envelope.action)
        payload = Payload.model_validate_json(body) if (event, action) in HANDLED else None
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "body"
        raise HTTPException(400, f"The {field} is not the JSON that GitHub sends.") from error
    return Incoming(guid, event, action if re.fullmatch(NAME, action) else "", payload, envelope)
