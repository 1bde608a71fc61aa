"""The pull request that most checks start from, and short ways to talk about it."""

import ssl
import time

import httpx
import jwt

BOT = "github-actions[bot]"
REPO = "/repos/acme/shop"
PULL = f"{REPO}/pulls/1"

# Nothing here speaks TLS, and loading the trust store for every client is slow.
_TRUST_NOTHING = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def numbered(count: int, changed: tuple[int, ...] = ()) -> str:
    return "".join(f"{'new' if n in changed else 'line'} {n}\n" for n in range(1, count + 1))


BEFORE = numbered(40)
# Two hunks: lines 7 to 13, and 27 to 33.
AFTER = numbered(40, changed=(10, 30))


def client_for(hub, token: str | None) -> httpx.Client:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(
        base_url=hub.api_url, headers=headers, verify=_TRUST_NOTHING, trust_env=False
    )


def on(line: int, start: int | None = None, **fields) -> dict:
    span = {} if start is None else {"start_line": start, "start_side": "RIGHT"}
    return {"path": "a.py", "body": "Look here.", "line": line, "side": "RIGHT", **span, **fields}


def post_review(client: httpx.Client, *comments: dict, **fields) -> httpx.Response:
    review = {"event": "COMMENT", "body": "Summary", "comments": list(comments), **fields}
    return client.post(f"{PULL}/reviews", json=review)


def jwt_for(app, key: str | None = None, algorithm="RS256", iat=-60, exp=540, iss=None) -> str:
    """`iat` and `exp` are in seconds from now."""
    now = int(time.time())
    claims = {"iss": iss or str(app.id), "iat": now + iat, "exp": now + exp}
    return jwt.encode(claims, key or app.private_key, algorithm)


def tokens_url(installation) -> str:
    return f"/app/installations/{installation.id}/access_tokens"


def git_status(client: httpx.Client, clone_url: str) -> int:
    """What a fetch with the client's token is answered."""
    token = client.headers["Authorization"].split()[1]
    url = f"{clone_url}/info/refs?service=git-upload-pack"
    return client.get(url, auth=("x-access-token", token)).status_code


def manifest(**fields) -> dict:
    return {
        "name": "Nitless for Acme",
        "url": "https://nitless.invalid",
        "redirect_url": "https://nitless.invalid/done?step=2",
        "hook_attributes": {"url": "https://nitless.invalid/webhook"},
        "default_permissions": {"pull_requests": "write", "checks": "write"},
        "default_events": ["pull_request"],
        **fields,
    }
