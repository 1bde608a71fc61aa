"""The sandbox: no network, no secrets, a read-only system and a scratch copy in memory."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nitless.errors import InputError, ToolError
from nitless.sandbox.filtering import call_filter
from nitless.sandbox.gauging import NamespaceGuard
from nitless.sandbox.job import Bounds, Job, Limit, Ran, Tree
from nitless.sandbox.supervising import shell_for, supervise
from nitless.sandbox.tools import ask, installation, locate
from nitless.sandbox.trees import File, write_tree

# The first that can forbid further user namespaces.
_OLDEST = (0, 8)
_HOW_TO_GET = (
    "install it with `apt install bubblewrap`, or `conda install -c conda-forge bubblewrap`"
)
_NOBODY = 65534
_SCRATCH, _TREE, _STAGE = Path("/tmp"), Path("/run/tree"), Path("/run/stage")
_SYSTEM_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include")
# Not all of `/usr`: images keep applications in `/usr/src` and settings in `/usr/local/etc`.
_SYSTEM = (
    *(Path(top, name) for top in ("/", "/usr", "/usr/local") for name in _SYSTEM_FOLDERS),
    *(Path("/etc", name) for name in ("alternatives", "ld.so.cache", "ssl/certs", "mime.types")),
)
_OUR_ETC = {
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "passwd": f"nobody:x:{_NOBODY}:{_NOBODY}::{_SCRATCH}:/bin/sh\n",
    "group": f"nogroup:x:{_NOBODY}:\n",
}
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", str(_NOBODY), "--gid", str(_NOBODY), "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--as-pid-1"),
)
# The first is a backstop, as for memory; bash and dash name it differently.
_PREAMBLE = """\
ulimit -u {processes} 2>/dev/null || ulimit -p {processes} || exit
ulimit -f {blocks}
echo 1000 >/proc/self/oom_score_adj"""
_SHARED_MEMORY_BYTES = 64 * 2**20
_SECONDS_TO_NOTICE = 5.0


class NoSandboxError(InputError):
    pass


@dataclass(frozen=True)
class Sandbox:
    program: Path
    version: str
    # Covered up, should one lie inside a folder that is shown.
    private: Sequence[Path]

    @classmethod
    def open(cls, private: Iterable[Path] = ()) -> Self:
        """One that has been seen to work. It hides the home folder, and all that is `private`."""
        if sys.platform != "linux":
            raise NoSandboxError("There is no sandbox: bubblewrap needs Linux.")
        if not (program := locate("bwrap")):
            raise NoSandboxError(f"There is no sandbox, as bubblewrap is missing; {_HOW_TO_GET}.")
        try:
            version = ask(program, "--version").removeprefix("bubblewrap ")
        except InputError as error:
            raise NoSandboxError(f"There is no sandbox, as {error}") from error
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST:
            raise NoSandboxError(
                f"There is no sandbox, as bubblewrap {version} is older than 0.8; {_HOW_TO_GET}."
            )
        sandbox = cls(program, version, [path.resolve() for path in (Path.home(), *private)])
        sandbox._try_out()
        return sandbox

    def _try_out(self) -> None:
        """With a run that passes a limit: where `/proc` is closed to us, none would be noticed."""
        command = f"sleep {_SECONDS_TO_NOTICE} & " * 8 + "wait"
        with tempfile.TemporaryDirectory(prefix="nitless-") as empty:
            tree = write_tree(Path(empty, "tree"), ())
            try:
                ran = self.run(Job(tree=tree, command=command, bounds=Bounds(processes=8)))
            except ToolError as error:
                reason = str(error).partition("(")[2].rpartition(")")[0]
                raise NoSandboxError(
                    f"There is no sandbox, as bubblewrap cannot start here ({reason}); allow user"
                    " namespaces, as docs/sandbox.md describes."
                ) from error
        if ran.limit != Limit.PROCESSES:
            raise NoSandboxError(
                "There is no sandbox, as its processes cannot be measured here; use a user other"
                " than root and Linux 5.14 or newer, as docs/sandbox.md describes."
            )

    def run(self, job: Job) -> Ran:
        with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
            files = [File(f"overlay/{path}", content) for path, content in job.files.items()]
            files += [File(name, text.encode()) for name, text in _OUR_ETC.items()]
            stage = write_tree(Path(scratch, "stage"), files)
            (stage.directory / "overlay").mkdir(exist_ok=True)
            (stage.directory / "overlay").chmod(0o755)
            rules = Path(scratch, "filter")
            rules.write_bytes(call_filter())
            with NamespaceGuard(job.bounds, _SCRATCH) as guard, rules.open("rb") as opened:
                descriptors = guard.info_fd, opened.fileno()
                command = self._command(job, stage, *descriptors)
                return guard.judged(supervise(command, job, _SCRATCH, guard, descriptors))

    def _command(self, job: Job, stage: Tree, info_fd: int, filter_fd: int) -> list[str]:
        disk = job.bounds.disk_megabytes * 2**20 + job.tree.size + stage.size
        preamble = _PREAMBLE.format(processes=2 * job.bounds.processes, blocks=2 * disk // 512)
        shown = _outermost([*_SYSTEM, *job.tools.shown], self.private)
        arguments: list[object] = [
            *(self.program, *_ISOLATION, "--info-fd", info_fd, "--seccomp", filter_fd),
            *("--proc", "/proc", "--dev", "/dev"),
            *("--size", _SHARED_MEMORY_BYTES, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
            *("--size", disk, "--tmpfs", _SCRATCH),
            *self._view(shown),
            *("--ro-bind", job.tree.directory, _TREE, "--ro-bind", stage.directory, _STAGE),
            *(w for name in _OUR_ETC for w in ("--symlink", _STAGE / name, f"/etc/{name}")),
            *("--remount-ro", "/", "--"),
            *shell_for(job, _TREE, _STAGE / "overlay", _SCRATCH, preamble),
        ]
        if os.geteuid() == 0:
            sources = [*shown, job.tree.directory, stage.directory]
            arguments[:0] = self._stepping_down(sources)
        return list(map(str, arguments))

    def _view(self, shown: Sequence[Path]) -> Iterator[object]:
        covered = [
            path / secret.relative_to(path.resolve())
            for secret in self.private
            for path in shown
            if secret.exists() and secret.is_relative_to(path.resolve())
        ]
        # From the top down, so that a toolchain inside a covered folder still shows.
        for path in sorted({*shown, *covered}):
            if path not in covered:
                yield from ("--ro-bind", path, path)
            elif path.is_dir():
                yield from ("--tmpfs", path)
            else:
                yield from ("--ro-bind", os.devnull, path)
        yield from (word for path in covered if path.is_dir() for word in ("--remount-ro", path))

    def _stepping_down(self, sources: Sequence[Path]) -> list[object]:
        """The kernel limits no process of root's, so root only lays out the files for nobody."""
        binds = _outermost([*sources, *installation(self.program).shown], ())
        return [
            *(self.program, "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev"),
            *(word for path in binds for word in ("--dir", path.parent, "--ro-bind", path, path)),
            *("--cap-drop", "ALL"),
            *(word for cap in ("SETUID", "SETGID", "KILL") for word in ("--cap-add", f"CAP_{cap}")),
            # The shell stays root's, so that our death is passed on.
            *("/bin/sh", "-c", '"$@"; exit', "sh"),
            *("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"),
            "--inh-caps=-all",
        ]


def _outermost(paths: Iterable[Path], covered: Sequence[Path]) -> list[Path]:
    """Those that exist and are not already shown as part of another."""
    present = {path for path in paths if path.exists()}

    def is_shown_by(path: Path, outer: Path) -> bool:
        between = (c for c in covered if path.is_relative_to(c) and c.is_relative_to(outer))
        return outer in present and not any(between)

    return sorted(p for p in present if not any(is_shown_by(p, outer) for outer in p.parents))
