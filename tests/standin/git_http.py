"""Git's smart HTTP protocol, read-only, served by `git http-backend`."""

import base64
import re

from .accounts import Caller
from .credentials import SUSPENDED, token_holder
from .git import GitError, run_git
from .site import Site
from .wire import Request, Response

GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")

_SETTINGS = ("-c", "uploadpack.allowAnySHA1InWant=true", "-c", "uploadpack.allowFilter=true")


def serve_git(site: Site, request: Request) -> Response:
    full_name, endpoint = GIT_PATH.fullmatch(request.path).groups()
    caller = _caller(site, request)
    request.login = caller.login if caller else None
    repo = site.find_repository(full_name, caller)
    # A stranger is not told whether a repository is private or missing.
    if caller is None and (repo is None or "Authorization" in request.headers):
        refusal = _plain(401, "Invalid username or token.")
        refusal.headers["www-authenticate"] = 'Basic realm="GitHub"'
        return refusal
    if caller and caller.suspended:
        return _plain(403, SUSPENDED)
    if repo is None:
        return _plain(404, "Repository not found.")
    if caller and not caller.may_read(repo, "contents"):
        return _plain(403, "Read access to repository not granted.")
    if request.query.get("service", endpoint) != "git-upload-pack":
        return _plain(403, "Only fetching is allowed.")
    cgi_variables = {
        "GIT_PROJECT_ROOT": str(repo.git_dir),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{endpoint}",
        "QUERY_STRING": request.query_string,
        "REQUEST_METHOD": request.method,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
    }
    content = request.body if isinstance(request.body, bytes) else b""
    try:
        output = run_git(*_SETTINGS, "http-backend", stdin=content, env=cgi_variables)
    except GitError as error:
        # Asking for an unknown commit ends this way; the reason is in the output, for the client.
        output = error.output
    return _from_cgi(output)


def _caller(site: Site, request: Request) -> Caller | None:
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    try:
        user, _, token = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    well_formed = (scheme.lower(), user) == ("basic", "x-access-token")
    return token_holder(site, token) if well_formed else None


def _plain(status: int, text: str) -> Response:
    return Response(f"{text}\n".encode(), status, {"content-type": "text/plain"})


def _from_cgi(output: bytes) -> Response:
    head, _, content = output.partition(b"\r\n\r\n")
    pairs = (line.split(": ", 1) for line in head.decode().split("\r\n"))
    headers = {name.lower(): value for name, value in pairs}
    return Response(content, int(headers.pop("status", "200").split()[0]), headers)
