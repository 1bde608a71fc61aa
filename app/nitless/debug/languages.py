"""The languages that can be debugged. Commands are for `sh`; a toolchain fills in their blanks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from nitless.change.source import is_python
from nitless.debug import toolchains
from nitless.debug.project import Project
from nitless.debug.toolchains import Layout, Toolchain
from nitless.errors import InputError

# In the copy, for files of ours.
OURS = ".nitless"
Grammar = Literal["python", "script", "compiled"]


class Linter(NamedTuple):
    name: str
    command: str
    # Empty if its absence is not worth a word.
    how_to_get: str = ""


@dataclass(frozen=True, kw_only=True)
class Testing:
    """How a model's tests are written and run."""

    guide: str
    # Beside the program. With none, they are added to its end, between these.
    file: str | None = None
    frame: tuple[str, str] = ("", "")
    # From `data/`.
    helper: str | None = None
    build: str = ":"
    command: str
    # Finds each test's result.
    verdict: re.Pattern[str]


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str
    suffixes: Sequence[str]
    grammar: Grammar
    # Files that mark a project's top folder.
    markers: Sequence[str]
    toolchain: Callable[[], Toolchain]
    layout: Callable[[Project, Toolchain], Layout]
    build: str
    run: str
    linters: Sequence[Linter]
    testing: Testing


_TAP = re.compile(r"^ *(?:(?P<passed>ok)|not ok) [\d ]*- (?P<name>[^#\n]*)$", re.MULTILINE)
_RUSTC = "--edition {edition} --crate-name program"

_JAVASCRIPT = Language(
    name="JavaScript",
    suffixes=(".js", ".mjs", ".cjs"),
    grammar="script",
    markers=("package.json",),
    toolchain=toolchains.node,
    layout=toolchains.node_layout,
    build="{node} --check {file}",
    run="{node} {file} {arguments}",
    linters=(Linter("oxlint", "oxlint --format unix {file}", "`npm install -g oxlint`"),),
    testing=Testing(
        guide="Calls of `test(name, () => ...)` that use `assert`, as from node:test and"
        " node:assert/strict. They are added to the end of the program, so its top-level names are"
        " in scope, as are those two. Import nothing.",
        frame=("\n;{\nconst { test, assert } = globalThis.nitless;\n", "\n}\n"),
        helper="preload.cjs",
        command="{node} --require {helper} --test-reporter=tap {file} {arguments}",
        verdict=_TAP,
    ),
)

LANGUAGES = (
    Language(
        name="Python",
        suffixes=(".py", ".pyw"),
        grammar="python",
        markers=("pyproject.toml", "setup.py"),
        toolchain=toolchains.python,
        layout=toolchains.python_layout,
        build="{python} -I -m py_compile {file}",
        run="{python} {target} {arguments}",
        linters=(
            Linter("ruff", "ruff check --isolated --select F,B,PLE --output-format concise {file}"),
            Linter("ty", "ty check --python {python} --output-format concise {file}"),
        ),
        testing=Testing(
            guide="A module of `unittest.TestCase` classes. `import program` gives the program.",
            file="nitless_tests.py",
            helper="run_tests.py",
            command="{python} {helper} {tests} {target} {arguments}",
            verdict=_TAP,
        ),
    ),
    _JAVASCRIPT,
    replace(
        _JAVASCRIPT,
        name="TypeScript",
        suffixes=(".ts", ".mts", ".cts"),
        toolchain=toolchains.node_with_types,
        # `--check` does not know types.
        build="{node} -e \"require('module').stripTypeScriptTypes(require('fs').readFileSync("
        "process.argv[1], 'utf8'), {{mode: '{mode}', sourceUrl: process.argv[1]}})\" {file}",
    ),
    Language(
        name="Go",
        suffixes=(".go",),
        grammar="compiled",
        markers=("go.mod",),
        toolchain=toolchains.go,
        layout=toolchains.go_layout,
        build="go {compile} {package}",
        run="go run {package} {arguments}",
        linters=(
            Linter("go vet", "go vet {package}"),
            Linter(
                "staticcheck",
                "staticcheck {package}",
                "`go install honnef.co/go/tools/cmd/staticcheck@latest`",
            ),
        ),
        testing=Testing(
            guide="A whole `_test.go` file in the program's own package, using only the standard"
            " library. Each test's name starts with `TestNitless`.",
            file=toolchains.GO_TESTS,
            build='go test -vet=off -c -o "$HOME/tests" {tested}',
            command='"$HOME/tests" -test.v -test.run ^TestNitless',
            verdict=re.compile(r"--- (?:(?P<passed>PASS)|FAIL): (?P<name>\S+)"),
        ),
    ),
    Language(
        name="Rust",
        suffixes=(".rs",),
        grammar="compiled",
        markers=("Cargo.toml",),
        toolchain=toolchains.rust,
        layout=toolchains.rust_layout,
        build=f'rustc {_RUSTC} --crate-type {{kind}} -A warnings -o "$HOME/program" {{file}}',
        run='"$HOME/program" {arguments}',
        linters=(
            Linter(
                "clippy",
                f"clippy-driver {_RUSTC} --crate-type {{kind}} --emit metadata"
                " --error-format short {file}",
                "`rustup component add clippy`",
            ),
            Linter("rustfmt", "rustfmt --edition {edition} --check {file}"),
        ),
        testing=Testing(
            guide="`#[test]` functions, using only the standard library. They are put in a module"
            " at the end of the program, after `use super::*;`.",
            frame=("\n#[cfg(test)]\nmod nitless_tests {\nuse super::*;\n", "\n}\n"),
            build=f'rustc {_RUSTC} --test -A warnings -o "$HOME/tests" {{file}}',
            command='"$HOME/tests" --test-threads 1 nitless_tests',
            verdict=re.compile(r"^test (?P<name>\S+).* \.\.\. (?:(?P<passed>ok)|FAILED)", re.M),
        ),
    ),
)


def language_of(path: Path, content: bytes) -> Language:
    for language in LANGUAGES:
        if path.suffix.lower() in language.suffixes:
            return language
    if not path.suffix and is_python(path.name, content):
        return LANGUAGES[0]
    known = ", ".join(f"{each.name} ({each.suffixes[0]})" for each in LANGUAGES)
    raise InputError(f"{path.name} is in no language that can be debugged; use {known}.")
