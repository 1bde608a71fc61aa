"""Finding each language's installed programs, and what its commands need to know of a project."""

import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from sys import executable as our_python

from ruff import find_ruff_bin
from ty import find_ty_bin

from nitless.debug.go_cache import warm_cache
from nitless.debug.project import Project, package_root
from nitless.errors import InputError
from nitless.sandbox.tools import Tools, ask, installation, locate, python_at

GO_TESTS = "nitless_test.go"
_GET_NODE = "install it from nodejs.org, or with `conda install -c conda-forge nodejs`"
_GET_GO = "install it from go.dev/dl, or with `apt install golang-go`"
_GET_RUST = "install it from rustup.rs, or with `apt install rustc rust-clippy`"
_GO_MAIN = re.compile(rb"^func main\(", re.MULTILINE)
_RUST_MAIN = re.compile(rb"\bfn\s+main\b")


class NoToolchainError(InputError):
    pass


@dataclass(frozen=True)
class Toolchain:
    version: str
    tools: Tools
    # Those of the language's linters that are installed.
    linters: Mapping[str, Tools]
    # For the blanks in the language's commands, already quoted.
    words: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How one project is run. `first` goes before every command, and `once` before the build."""

    words: Mapping[str, str] = field(default_factory=dict)
    tools: Tools = field(default_factory=Tools)
    first: str = ":"
    once: str = ":"
    # A library is built and tested, but not run.
    is_library: bool = False
    # If the file cannot be built alone, a `--test` command that can build it.
    needs_test: str | None = None


def python() -> Toolchain:
    found = python_at(locate("python3") or Path(our_python))
    programs = {"ruff": Path(find_ruff_bin()), "ty": Path(find_ty_bin())}
    linters = {name: Tools((path,), (path.parent,)) for name, path in programs.items()}
    words = {"python": shlex.quote(str(found.executable))}
    return Toolchain(f"Python {found.version}", found.tools, linters, words)


def python_layout(project: Project, _: Toolchain) -> Layout:
    file, top = project.file, max(package_root(project.file), project.root)
    roots = [top] if top != file.parent else []
    # An installed project points at the real files, which a run must not use.
    if any((project.root / name).exists() for name in ("pyproject.toml", "setup.py")):
        roots += [project.root / "src", project.root]
    path = ":".join(f'"$COPY"/{shlex.quote(project.inside(root))}' for root in roots)
    is_module = top != file.parent and re.search(rb"(?m)^[ \t]*from \.", file.read_bytes())
    module = ".".join(file.relative_to(top).with_suffix("").parts)
    target = ["-m", module] if is_module else [project.from_folder(file)]
    return Layout(
        words={"target": shlex.join(target)}, first=f"export PYTHONPATH={path}" if path else ":"
    )


def node() -> Toolchain:
    stand_in = _required("node", "Node.js", _GET_NODE)
    program = Path(ask(stand_in, "-p", "process.execPath"))
    tools = installation(program) | Tools(variables={"NODE_NO_WARNINGS": "1"})
    version = ask(program, "--version").removeprefix("v")
    words = {"node": shlex.quote(str(program))}
    return Toolchain(f"Node.js {version}", tools, _present("oxlint"), words)


def node_with_types() -> Toolchain:
    found = node()
    (program,) = shlex.split(found.words["node"])
    if ask(Path(program), "-p", "typeof require('module').stripTypeScriptTypes") != "function":
        raise NoToolchainError(
            f"TypeScript needs Node.js 22.13 or newer, and this is {found.version}; {_GET_NODE}."
        )
    # Without it there are no enums. Later releases no longer have it.
    flag = "--experimental-transform-types"
    can_transform = flag in ask(Path(program), "--help")
    words = {
        "node": f"{found.words['node']} {flag if can_transform else ''}",
        "mode": "transform" if can_transform else "strip",
    }
    return Toolchain(found.version, found.tools, found.linters, words)


def node_layout(project: Project, _: Toolchain) -> Layout:
    folders = [each for each in project.file.parents if each.is_relative_to(project.root)]
    lent = [path for each in folders if _is_real_folder(path := each / "node_modules")]
    links = [f'ln -s {shlex.quote(str(p))} "$COPY"/{shlex.quote(project.inside(p))}' for p in lent]
    return Layout(tools=Tools(tuple(lent)), once=" && ".join(links) or ":")


def go() -> Toolchain:
    stand_in = _required("go", "Go", _GET_GO)
    root, version, modules = ask(stand_in, "env", "GOROOT", "GOVERSION", "GOMODCACHE").split("\n")
    settings = {
        "GOROOT": root,
        "GOTOOLCHAIN": "local",
        "GOPROXY": "off",
        "GOFLAGS": "-buildvcs=false",
        "CGO_ENABLED": "0",
    }
    tools = Tools((Path(root),), (Path(root, "bin"),), settings) | installation(
        Path(root, "bin/go")
    )
    linters = {"go vet": Tools(), **_present("staticcheck")}
    return Toolchain(f"Go {version.removeprefix('go')}", tools, linters, {"modules": modules})


def go_layout(project: Project, toolchain: Toolchain) -> Layout:
    file = project.file
    others = sorted(
        path
        for path in project.files
        if path.parent == file.parent and path.suffix == ".go" and path != file
        if not path.name.endswith("_test.go")
    )
    helpers = [path for path in others if not _GO_MAIN.search(path.read_bytes())]
    # A folder of programs is no package. In a package, Go knows which files are for this system.
    is_package = helpers == others and (project.root / "go.mod").exists()
    files = [project.from_folder(path) for path in (file, *helpers)]
    package = [f"./{project.from_folder(file.parent)}"] if is_package else files
    tested = package if is_package else [*files, project.from_folder(file.parent / GO_TESTS)]
    cache, modules = warm_cache(toolchain.version, toolchain.tools), toolchain.words["modules"]
    tools = Tools((cache,))
    if (project.root / "go.sum").exists():
        tools |= Tools((Path(modules),), variables={"GOMODCACHE": modules})
    is_library = not re.search(rb"(?m)^(\xef\xbb\xbf)?package main\b", file.read_bytes())
    # Go keeps what it linked for this, so the run's own time is not spent on linking.
    compiling = "build -o /dev/null" if is_library else "run -exec true"
    return Layout(
        words={"package": shlex.join(package), "tested": shlex.join(tested), "compile": compiling},
        tools=tools,
        first='export GOCACHE="$HOME/cache/go" STATICCHECK_CACHE="$HOME/cache/staticcheck"',
        once=f'cp -Rs {shlex.quote(str(cache))} "$HOME/cache" 2>/dev/null || :',
        is_library=is_library,
        needs_test="go test" if file.name.endswith("_test.go") else None,
    )


def rust() -> Toolchain:
    stand_in = _required("rustc", "Rust", _GET_RUST)
    folder = Path(ask(stand_in, "--print", "sysroot"), "bin")
    present = [name for name in ("clippy-driver", "rustfmt") if (folder / name).exists()]
    linters = {name.removesuffix("-driver"): Tools() for name in present[:1]}
    version = ask(stand_in, "--version").split()[1]
    return Toolchain(f"Rust {version}", installation(folder / "rustc"), linters)


def rust_layout(project: Project, _: Toolchain) -> Layout:
    file, manifest = project.file, _cargo_manifest(project.root)
    is_library = not _RUST_MAIN.search(file.read_bytes())
    package = manifest.get("package")
    edition = package.get("edition") if isinstance(package, dict) else None
    is_part = manifest and is_library and file.name != "lib.rs"
    uses_crates = manifest.get("dependencies") or (
        manifest and not is_library and (project.root / "src/lib.rs").exists()
    )
    return Layout(
        words={
            "edition": shlex.quote(edition if isinstance(edition, str) else "2021"),
            "kind": "lib" if is_library else "bin",
        },
        is_library=is_library,
        needs_test="cargo test --offline" if is_part or uses_crates else None,
    )


def _cargo_manifest(root: Path) -> dict[str, object]:
    path = root / "Cargo.toml"
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML ({error}); correct it.") from error


def _required(program: str, name: str, how_to_get: str) -> Path:
    if not (found := locate(program)):
        raise NoToolchainError(f"{name} is missing (no `{program}` on PATH); {how_to_get}.")
    return found


def _present(name: str) -> dict[str, Tools]:
    return {name: installation(found)} if (found := locate(name)) else {}


def _is_real_folder(path: Path) -> bool:
    """A link could make the sandbox show any folder."""
    return path.is_dir() and not path.is_symlink()
