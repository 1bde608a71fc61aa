"""`nitless-server`: the GitHub App. Every submodule is private and may change in any release."""

import sys
from importlib.util import find_spec

from nitless.errors import ExitCode, needs_extra

__all__ = ["main"]

_NEEDED = (
    *("argon2", "celery", "fastapi", "jwt", "prometheus_client", "pygal"),
    *("python_multipart", "uvicorn"),
)


def main() -> None:
    if not all(map(find_spec, _NEEDED)):
        print(f"nitless-server: {needs_extra('This command', 'server')}", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
    from nitless.cli.running import run
    from nitless_webhook.cli import app

    run(app, "nitless-server")
