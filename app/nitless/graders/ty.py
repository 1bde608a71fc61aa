"""ty: names, attributes and calls that do not match their definitions, across files."""

import json
import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ty import find_ty_bin

from nitless.graders.grader import Alert, Grader, Grading
from nitless.sandbox import process
from nitless.sandbox.workspace import Workspace

_NEWEST_PYTHON = "3.15"
_MISSING_MODULE = "import-not-found"
_UNDEFINED = "ty/unresolved-reference"
# ty's own notation, which few readers know.
_SELF = re.compile(r"Object of type `Self@\w+`")
_MODULE = re.compile(r"""[Mm]odule [`']([\w.]+)""")
# Only a `ParamSpec` asks for these; Python never does.
_REQUIRES_STARS = re.compile(r"required parameters? `\*")
_SETTINGS = """\
[environment]
root = {roots}
python = {environment}
python-version = "{version}"
python-platform = "all"

[analysis]
respect-type-ignore-comments = false

[rules]
all = "ignore"
{rules}
"""


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    groups = workspace.import_roots.grouped(map(workspace.name, paths))
    alerts = [
        alert
        for roots, names in groups.items()
        for alert in _check(workspace, roots, names, {*codes, _MISSING_MODULE})
    ]
    # After `from missing import *`, any name may be defined.
    undefined_in = {alert.path for alert in alerts if alert.rule == _UNDEFINED}
    open_ended = {
        alert.path
        for alert in alerts
        if alert.rule == f"ty/{_MISSING_MODULE}"
        and alert.path in undefined_in
        and _statement(workspace, alert).endswith("*")
    }
    return Grading(
        [
            alert
            for alert in alerts
            if (alert.rule != _UNDEFINED or alert.path not in open_ended)
            and not _misses_a_dependency(workspace, alert)
            and not _REQUIRES_STARS.search(alert.message)
        ]
    )


def _misses_a_dependency(workspace: Workspace, alert: Alert) -> bool:
    """Nearly every file imports one. Dropped here, it costs no outline of that file."""
    module = _MODULE.search(alert.message) if alert.rule == f"ty/{_MISSING_MODULE}" else None
    top = module[1].partition(".")[0] if module else ""
    return bool(top) and top not in workspace.import_roots.top_level_names


def _check(
    workspace: Workspace, roots: Sequence[str], names: Sequence[str], codes: Collection[str]
) -> Iterator[Alert]:
    folders = [workspace.directory / root for root in roots]
    with tempfile.TemporaryDirectory(dir=workspace.directory.parent) as scratch:
        # An empty environment: findings must not depend on what is installed beside Nitless.
        Path(scratch, "lib", f"python{_NEWEST_PYTHON}", "site-packages").mkdir(parents=True)
        settings = Path(scratch, "ty.toml")
        settings.write_text(
            _SETTINGS.format(
                roots=json.dumps([str(f) for f in folders if f.is_dir()], ensure_ascii=False),
                environment=json.dumps(scratch, ensure_ascii=False),
                version=_NEWEST_PYTHON,
                rules="\n".join(f'{code} = "error"' for code in sorted(codes)),
            ),
            encoding="utf-8",
        )
        options = ("--no-respect-ignore-files", "--no-progress", "--output-format=gitlab")
        command = [str(find_ty_bin()), "check", f"--config-file={settings}", *options, *names]
        output = process.run(command, workspace.directory, ok=(0, 1))
    for entry in json.loads(output):
        location, code = entry["location"], entry["check_name"]
        if path := workspace.path(location["path"]):
            begin, end = location["positions"]["begin"], location["positions"]["end"]
            message = _SELF.sub("`self`", entry["description"].removeprefix(f"{code}: "))
            yield Alert(
                rule=f"ty/{code}",
                path=path,
                line=begin["line"],
                end_line=end["line"],
                message=_as_imported(message, roots, workspace, path),
                span=((begin["line"], begin["column"] - 1), (end["line"], end["column"] - 1)),
            )


def _as_imported(message: str, roots: Sequence[str], workspace: Workspace, path: str) -> str:
    """ty names a module from the top of the repository: `src.shop`, though code says `shop`."""
    if not (match := _MODULE.search(message)):
        return message
    for root in sorted(roots, key=len, reverse=True):
        prefix = root.replace("/", ".") + "."
        if match[1].startswith(prefix) and f" {prefix}".encode() not in workspace.read(path):
            return message.replace(match[1], match[1].removeprefix(prefix))
    return message


def _statement(workspace: Workspace, alert: Alert) -> str:
    source = workspace.source(alert.path)
    return source.statement_at(source.git_line(alert.line)).text


GRADER = Grader(name="ty", grade=_grade, is_packaged=True, reads_callers=True, follows_imports=True)
