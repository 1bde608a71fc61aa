"""`nitless-server user`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from nitless.cli.options import EnvFile
from nitless.cli.output import emit
from nitless.cli.running import new_group
from nitless.errors import InputError
from nitless.review.wording import printable
from nitless_webhook.database import Database

if TYPE_CHECKING:
    from nitless_webhook.access.users import Users

app = new_group("Manage the users of the dashboard and the API.")

_Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that they log in with.")]
_Repositories = Annotated[
    list[str], typer.Argument(metavar="REPOSITORY", help="OWNER/NAME, or a replay's name.")
]
_MOST_BYTES = 2**13


class _Role(StrEnum):
    ADMIN = "admin"
    VIEWER = "viewer"


@app.command()
def add(
    name: _Name,
    admin: Annotated[
        bool, typer.Option("--admin", help="Sees every repository, and Operations.")
    ] = False,
    env_file: EnvFile = None,
) -> None:
    """Add a user. The password is asked for, or read from stdin."""
    users = _users()
    users.check_free(name)
    users.add(name, _new_password(), admin)
    if admin:
        emit(f"Added {name} as an administrator.")
    else:
        emit(f"Added {name} as a viewer; `nitless-server user grant` gives them repositories.")


@app.command("list")
def list_users(env_file: EnvFile = None) -> None:
    """List the users, each with their role and grants."""
    users = _users().listed()
    for user, granted in users:
        sees = "every repository" if user.is_admin else ", ".join(granted) or "no repository"
        emit(f"{user.name}  {_Role.ADMIN if user.is_admin else _Role.VIEWER}  {printable(sees)}")
    if not users:
        emit("There are no users; run `nitless-server user add NAME --admin`.")


@app.command()
def remove(name: _Name, env_file: EnvFile = None) -> None:
    """Remove a user, and end their tokens."""
    users = _users()
    was_admin = users.named(name).is_admin
    users.remove(name)
    was_last = was_admin and not any(user.is_admin for user, _ in users.listed())
    emit(f"Removed {name}.{' No administrator is left.' if was_last else ''}")


@app.command()
def password(name: _Name, env_file: EnvFile = None) -> None:
    """Change a user's password, and end their tokens."""
    users = _users()
    users.set_password(users.named(name).name, _new_password())
    emit(f"Changed the password of {name}, who is now logged out everywhere.")


@app.command()
def role(
    name: _Name,
    new: Annotated[
        _Role, typer.Argument(metavar="admin|viewer", case_sensitive=False, help="The new role.")
    ],
    env_file: EnvFile = None,
) -> None:
    """Make a user an administrator or a viewer."""
    _users().set_role(name, new == _Role.ADMIN)
    emit(f"{name} is now {'an administrator' if new == _Role.ADMIN else 'a viewer'}.")


@app.command()
def grant(name: _Name, repositories: _Repositories, env_file: EnvFile = None) -> None:
    """Let a viewer see repositories."""
    _users().grant(name, repositories)
    emit(f"{name} may see {', '.join(repositories)}.")


@app.command()
def revoke(name: _Name, repositories: _Repositories, env_file: EnvFile = None) -> None:
    """Take a viewer's grants back."""
    users = _users()
    users.revoke(name, repositories)
    note = " As an administrator, they still see everything." if users.named(name).is_admin else ""
    emit(f"{name} now has no grant for {', '.join(repositories)}.{note}")


def _users() -> "Users":
    # A worker starts through this command too, and has no use for Argon2.
    from nitless_webhook.access.users import Users

    return Users(Database.from_environment())


def _new_password() -> str:
    """Never an argument, which other users of the machine could read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        line = sys.stdin.buffer.readline(_MOST_BYTES).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError("The password on stdin is not UTF-8; save it as that.") from None
    if not line:
        raise InputError("There is no password on stdin; pipe one in, or run this in a terminal.")
    return line
