"""What Nitless offers today. `python -m tests.promises.surface` adds it to the kept list.

Each line of the list is a thing, a colon, and the words that describe it.
"""

import inspect
import re
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
import typer.main
import yaml
from fastapi.routing import iter_route_contexts

import nitless
import nitless.env
from nitless import cli
from nitless.config import PathPolicy, Settings
from nitless.debug.result import Result
from nitless.env.library import Library
from nitless.env.serving.app import create_server
from nitless.env.serving.sessions import Sessions
from nitless.errors import ExitCode
from nitless.github.commands import Verb
from nitless.github.host import Host
from nitless.graders.catalog import full_catalog
from nitless_webhook import cli as server_cli
from nitless_webhook.database import Database
from nitless_webhook.settings import Variables
from tests.app.service import Receiver

ROOT = Path(__file__).resolve().parents[2]
KEPT = Path(__file__).with_name("surface.txt")
# Of the routes that no OpenAPI document describes. The dashboard's other pages are private.
_UNDESCRIBED = {"/", "/login", "/webhook", "/health", "/ready", "/metrics", "/docs", "/ws"}
_VARIABLE = r"(?:NITLESS|OPENAI)_\w+|GITHUB_(?:TOKEN|\w+_URL)|MODEL_NAME|HF_TOKEN|\w+_BASE_URL"


def offered():
    parts = (_python(), _commands(), _action(), _routes(), _settings())
    return {thing: set(map(str, words)) for part in parts for thing, words in part}


def kept():
    lines = (line.partition(":") for line in KEPT.read_text(encoding="utf-8").splitlines())
    return {thing: set(words.split()) for thing, _, words in lines}


def broken(promised, today):
    gone = [thing for thing in promised if thing not in today]
    lost = (f"{t}: {word}" for t in promised if t in today for word in promised[t] - today[t])
    return sorted([*gone, *lost])


def signature(function):
    """Each parameter with its place and default. A new one that is required changes `needs`."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"needs({','.join(p.name for p in parameters if p.default is p.empty)})"
    for place, each in enumerate(parameters):
        word = each.name if each.kind is each.KEYWORD_ONLY else f"{place}.{each.name}"
        is_plain = isinstance(each.default, int | float | str | tuple | None)
        yield f"{word}={each.default!r}" if is_plain else word


def _python():
    for module in (nitless, nitless.env):
        yield f"import {module.__name__}", module.__all__
        for name in module.__all__:
            value, title = getattr(module, name), f"call {module.__name__}.{name}"
            is_environment = inspect.isclass(value) and issubclass(value, gymnasium.Env)
            if is_environment or inspect.isfunction(value):
                yield title, signature(value)
            for method, function in vars(value).items() if is_environment else ():
                if inspect.isfunction(function) and not method.startswith("_"):
                    yield f"{title}.{method}", signature(function)
    yield "result of nitless.debug_file", Result.__annotations__
    yield "gymnasium", (name for name in gymnasium.registry if name.startswith("nitless/"))


def _commands():
    yield from _command("nitless", typer.main.get_command(cli._app_with(cli._COMMANDS)))
    yield from _command("nitless-server", typer.main.get_command(server_cli.app))
    yield "exit codes", (f"{code.name}={code.value}" for code in ExitCode)
    yield "comment /nitless", set(Verb) - {Verb.ASK}


def _command(name, command):
    words, needed, places = [], [], iter(range(len(command.params)))
    for each in (each for each in command.params if not getattr(each, "hidden", False)):
        is_option = each.param_type_name == "option"
        names = [*each.opts, *each.secondary_opts] if is_option else [f"argument{next(places)}"]
        words += [*names, *(f"{names[0]}={value}" for value in each.type_descriptor.choices or ())]
        needed += names[:1] if each.required else []
    yield f"command {name}", [*words, f"needs({','.join(needed)})"]
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


def _action():
    action = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
    yield "action inputs", action["inputs"]
    yield "action outputs", action["outputs"]


def _routes():
    with tempfile.TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/nitless.db")
        yield from _routes_of("server ", Receiver({}, database).web.app)
        database.engine.dispose()
    environment = create_server(Sessions(Library.open(None))).config.app
    yield from _routes_of("env ", environment)
    [mount] = (route for route in environment.routes if getattr(route, "path", "") == "/openenv")
    yield from _routes_of("openenv ", mount.app)


def _routes_of(prefix, app):
    for route in iter_route_contexts(app.routes):
        for method in (route.methods or ["GET"]) if route.path in _UNDESCRIBED else ():
            yield f"route {prefix}{method} {route.path}", ()
    document = app.openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            words = [f"?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query"]
            words += [f">{name}" for name in _fields(operation.get("requestBody"), document)]
            answers = [v for code, v in operation["responses"].items() if code.startswith("2")]
            words += _fields(answers, document)
            yield f"route {prefix}{method.upper()} {re.sub('{.*?}', '{}', path)}", words


def _fields(schema, document):
    """The names in a body, and in the items of a page."""
    if isinstance(schema, list):
        return [name for each in schema for name in _fields(each, document)]
    if not isinstance(schema, dict):
        return []
    if "$ref" in schema:
        return _fields(document["components"]["schemas"][Path(schema["$ref"]).name], document)
    if names := schema.get("properties"):
        return [*names, *(f"items.{name}" for name in _fields(names.get("items"), document))]
    return _fields(list(schema.values()), document)


def _settings():
    yield "settings", Settings.model_fields
    yield "settings by path", PathPolicy.model_fields
    yield "rules", (family.name for family in full_catalog().families)
    read = _found(f'"({_VARIABLE})"', "app/**/*.py", "webhook/**/*.py")
    read |= {field.alias for field in Variables.model_fields.values()}
    Host.from_environment(asked := mock.Mock(wraps={}))
    read |= {call.args[0] for call in asked.get.call_args_list}
    yield "variables", read & _found(rf"\b({_VARIABLE})\b", "docs/*.md")


def _found(pattern, *globs):
    texts = (file.read_text(encoding="utf-8") for each in globs for file in ROOT.glob(each))
    return {name for text in texts for name in re.findall(pattern, text)}


if __name__ == "__main__":
    before, now = kept(), offered()
    merged = {thing: before.get(thing, set()) | now.get(thing, set()) for thing in before | now}
    lines = (" ".join([f"{thing}:", *sorted(words)]) for thing, words in sorted(merged.items()))
    KEPT.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
