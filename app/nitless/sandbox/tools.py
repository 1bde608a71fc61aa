"""Finding the installed programs that a run needs, and the least that it must see of them."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nitless.errors import InputError

# Not the whole prefix: that can be the home folder, `~/.local` or a project.
_INSTALLED = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
# These hold channel tokens, an environment's variables, or other environments.
_PRIVATE_TO_CONDA = (".*", "condarc*", "conda-meta", "etc", "envs", "pkgs")
_SECONDS_TO_ANSWER = 60
_WHERE_PYTHON_IS = "import json, sys; print(json.dumps([sys.executable, sys.version_info[:2]]))"


@dataclass(frozen=True)
class Tools:
    """What a run sees beside the system, all read-only and at its own path."""

    shown: tuple[Path, ...] = ()
    # Put first on PATH.
    searched: tuple[Path, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def __or__(self, other: "Tools") -> "Tools":
        return Tools(
            self.shown + other.shown,
            self.searched + other.searched,
            {**self.variables, **other.variables},
        )


@dataclass(frozen=True)
class Python:
    executable: Path
    version: str
    tools: Tools


def locate(name: str) -> Path | None:
    # A relative entry would let the code's own folder supply the program.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return Path(found).absolute() if found else None


def installation(program: Path) -> Tools:
    """A program with its libraries, through any links to it."""
    shown = [part for link in _chain(program) for part in _parts_of(link)]
    interpreter = program.with_name("python")
    if (program.parent.parent / "pyvenv.cfg").exists() and program != interpreter:
        shown += [part for link in _chain(interpreter) for part in _parts_of(link)]
    return Tools(tuple(path for path in dict.fromkeys(shown) if path.exists()), (program.parent,))


def ask(program: Path, *arguments: str) -> str:
    """What a toolchain says of itself. PATH may hold only a version manager's stand-in for it."""
    try:
        # Not in the code's folder, whose files could pick another program.
        done = subprocess.run(
            [program, *arguments],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ANSWER,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise InputError(f"{program} does not run; install it again.") from error
    return os.fsdecode(done.stdout).strip()


def python_at(program: Path) -> Python:
    # Without `site`, which would run the environment's `.pth` files outside the sandbox.
    try:
        executable, (major, minor) = json.loads(ask(program, "-I", "-S", "-c", _WHERE_PYTHON_IS))
    except (TypeError, ValueError) as error:
        raise InputError(f"{program} is not Python 3; name one that is.") from error
    settings = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}
    tools = installation(Path(executable)) | Tools(variables=settings)
    # Some builds, such as a hosted runner's, find their own library only this way.
    if os.environ.get("LD_LIBRARY_PATH"):
        libraries = Path(executable).resolve().parent.with_name("lib")
        tools |= Tools(variables={"LD_LIBRARY_PATH": str(libraries)})
    return Python(Path(executable), f"{major}.{minor}", tools)


def _chain(program: Path) -> Iterator[Path]:
    """Each link on the way to the real file, and that."""
    while program.is_symlink() and program.exists():
        yield program
        program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))
    yield program


def _parts_of(program: Path) -> list[Path]:
    if packages := [folder for folder in program.parents if folder.name == "node_modules"]:
        return [packages[-1]]
    prefix = program.parent.parent
    if program.parent.name != "bin":
        return [program]
    if (prefix / "conda-meta").exists():
        return sorted(p for p in prefix.iterdir() if not any(map(p.match, _PRIVATE_TO_CONDA)))
    return [prefix / part for part in _INSTALLED]
