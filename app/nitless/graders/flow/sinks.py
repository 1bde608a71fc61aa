"""The calls in which request data does harm."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.flow.calls import Call
from nitless.graders.flow.values import Harm, Shape, Value, mixed
from nitless.graders.syntax import last_name, spine

_CLIENTS = (
    r"(requests|httpx|aiohttp|urllib3)(\.(sessions\.)?([sS]ession|\w{0,80}Client\w*|PoolManager))?"
)
_FIRST_PATH = (0, "file", "path", "name", "filename", "path_or_file")
# The function as imported, and the positions and keywords of the arguments that matter.
_FUNCTIONS: list[tuple[Harm, str, tuple[int | str, ...]]] = [
    (Harm.CODE, r"(builtins\.)?(eval|exec)", (0,)),
    (Harm.SHELL, r"os\.(system|popen)|subprocess\.get(status)?output", (0, "cmd", "command")),
    (Harm.SHELL, r"asyncio\.(subprocess\.)?create_subprocess_shell", (0, "cmd")),
    (Harm.PICKLE, r"(_?pickle|cPickle|cloudpickle|dill|marshal)\.(loads?|Unpickler)", (0, "file")),
    (Harm.PICKLE, r"jsonpickle\.(decode|loads)|joblib\.load|pandas\.read_pickle", (0,)),
    (Harm.YAML, r"yaml\.unsafe_load(_all)?", (0, "stream")),
    (Harm.SQL, r"(sqlalchemy|sqlmodel)(\.\w+)*\.(text|literal_column)|db\.text", (0, "text")),
    (Harm.SQL, r"(.*\.)?RawSQL|psycopg2?\.sql\.SQL|pandas\.read_sql(_query)?", (0, "sql")),
    (Harm.PATH, r"((builtins|io|os|codecs|aiofiles)\.)?open|(.*\.)?send_file", _FIRST_PATH),
    (Harm.PATH, r"os\.(remove|unlink|rmdir|removedirs|mkdir|makedirs|listdir|chmod)", _FIRST_PATH),
    (Harm.PATH, r"shutil\.rmtree|(fastapi|starlette)\.responses\.FileResponse", _FIRST_PATH),
    (Harm.PATH, r"os\.(rename|replace)|shutil\.(copy(2|file|tree)?|move)", (0, 1, "src", "dst")),
    (Harm.PATH, r"(.*\.)?send_from_directory", (0, "directory")),
    (Harm.TEMPLATE, r"(.*\.)?(render|stream)_template_string", (0, "source")),
    (Harm.TEMPLATE, r"(jinja2|mako|django\.template)(\.\w+)*\.Template", (0, "source", "text")),
    (Harm.TEMPLATE, r"(jinja2(\.environment)?\.Environment|.*jinja_env)\.from_string", (0,)),
    (Harm.HTML, r"(.*\.)?(Markup|mark_safe|SafeString|format_html)", (0,)),
    (Harm.URL, rf"{_CLIENTS}\.(get|post|put|patch|delete|head|options)", (0, "url")),
    (Harm.URL, rf"{_CLIENTS}\.(request|stream)", (1, "url")),
    (Harm.URL, r"urllib\.request\.(urlopen|urlretrieve)", (0, "url")),
    (Harm.URL, r"http\.client\.HTTPS?Connection", (0, "host")),
]
_ANY_FUNCTION = re.compile("|".join(f"(?P<n{n}>{row[1]})" for n, row in enumerate(_FUNCTIONS)))
_SUBPROCESS = re.compile(r"subprocess\.(run|call|check_call|check_output|Popen)")
_SHELLS = ("sh", "bash", "zsh", "dash")
_RUNS_SQL = re.compile(
    r"execute(many|script|_sql|_query)?|exec_driver_sql|raw|fetch(row|val|_all|_one|_val)?"
)
_DATABASE = re.compile(
    r"(\w*_)?(c|cur|curs|cursor|cr|con|conn|connect|connection|db|database|session|engine|objects)",
    re.IGNORECASE,
)
_SQL = re.compile(r"\b(select|insert|update|delete|where|order by|drop|create)\s", re.IGNORECASE)
_USES_PATH = ("read_text", "read_bytes", "write_text", "write_bytes", "unlink", "rmdir", "iterdir")
_UPLOAD = re.compile(r"f|(?>.*?(file|upload)).*", re.IGNORECASE)


def sinks_in(call: Call) -> Iterator[tuple[Harm, Value]]:
    """Each harm that a call can do, with the value that decides it."""
    if match := _ANY_FUNCTION.fullmatch(call.qualified):
        harm, _, keys = _FUNCTIONS[int((match.lastgroup or "")[1:])]
        yield harm, mixed(*map(call.argument, keys))
    elif _SUBPROCESS.fullmatch(call.qualified):
        yield Harm.SHELL, _shell_command(call)
    elif call.qualified in ("yaml.load", "yaml.load_all"):
        if not re.search("Safe|Base|Full", last_name(call.written(1, "Loader"))):
            yield Harm.YAML, call.argument(0, "stream")
    elif isinstance(call.node.func, ast.Attribute):
        yield from _in_method(call, ["", *spine(call.node.func.value)])


def _in_method(call: Call, owners: list[str]) -> Iterator[tuple[Harm, Value]]:
    """The object's type is seldom known, so its name or the argument's text must tell."""
    if _RUNS_SQL.fullmatch(call.name):
        query = call.argument(0, "sql", "query", "statement", "operation", "raw_query")
        if _DATABASE.fullmatch(owners[-1]) or _SQL.search(query.text):
            yield Harm.SQL, query
    elif call.name == "extra":
        yield Harm.SQL, mixed(*map(call.argument, ("select", "where", "tables")))
    elif call.name in _USES_PATH or (call.name == "open" and Shape.PATH in call.receiver.shape):
        yield Harm.PATH, call.receiver
    elif call.name == "save" and (call.receiver.loose or _UPLOAD.fullmatch(owners[-1])):
        # Django's own `save(name, content)` checks the name.
        if 1 not in call.arguments:
            yield Harm.PATH, call.argument(0, "dst")
    elif call.name == "from_string" and re.search("env|engine", " ".join(owners), re.IGNORECASE):
        yield Harm.TEMPLATE, call.argument(0, "source")


def _shell_command(call: Call) -> Value:
    command, shell = call.argument(0, "args"), call.argument("shell")
    if shell.if_false is None:
        return command.fields.get(0, command)
    is_shell = command.part(0).text.rpartition("/")[2] in _SHELLS
    return command.part(2) if is_shell and command.part(1).text in ("-c", "-lc") else Value()
