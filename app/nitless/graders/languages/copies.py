"""What an optional analyzer runs on: a folder with nothing in it but the files to grade."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from nitless.change.reading import compared
from nitless.change.secrets import MASK, masked
from nitless.errors import ToolError
from nitless.finding import Suggestion
from nitless.graders.grader import Alert
from nitless.sandbox import process
from nitless.sandbox.programs import Program
from nitless.sandbox.workspace import Workspace


class Copies:
    """Their names are ours, so none is an option, a configuration file or known to another."""

    def __init__(self, workspace: Workspace, program: Program, directory: Path) -> None:
        if not (command := program.command(workspace.change.revisions.repository.directory)):
            raise ToolError(f"is not installed; get it with {program.how_to_get}")
        self._workspace, self._command, self.directory = workspace, command, directory
        # Both by the copy's name.
        self.paths: dict[str, str] = {}
        self.contents: dict[str, bytes] = {}
        self.lines = cache(lambda name: self.contents[name].decode().split("\n"))

    def add(self, path: str, name: str, prepare: Callable[[str], str] = str) -> None:
        """`name` has `{}` for the part that we choose. `prepare` must keep every line in place."""
        name = name.format(f"{self.directory.parent.name}-{len(self.paths)}")
        text = self._workspace.source(path).content.decode("utf-8-sig", errors="replace")
        self.paths[name] = path
        self.contents[name] = prepare(text.replace("\r\n", "\n")).encode()
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / name).write_bytes(self.contents[name])

    def run(
        self, arguments: Iterable[str], ok: Collection[int], through: Sequence[str] = ()
    ) -> bytes:
        return process.run([*through, *self._command, *arguments], self.directory, ok)

    def alert(self, name: str, rule: str, line: int, message: str) -> Alert:
        path = self.paths[name]
        message = self._workspace.source(path).without_its_secrets(masked(message))
        return Alert(rule=rule, path=path, line=line, end_line=line, message=message)

    def suggestion(self, name: str, lines: range, replacement: str) -> Suggestion | None:
        """None if those lines hold a secret, or are not in the copy as they are in the file."""
        source, part = self._workspace.source(self.paths[name]), slice(lines[0] - 1, lines[-1])
        is_masked = any(MASK in line for line in source.masked_lines[part])
        if is_masked or self.lines(name)[part] != source.lines[part]:
            return None
        # It stands for bytes that are not UTF-8, which a suggestion would destroy.
        if "\N{REPLACEMENT CHARACTER}" in replacement:
            return None
        return Suggestion(lines[0], lines[-1], replacement)

    def with_fixes(self, alerts: Sequence[Alert], rules: Collection[str]) -> list[Alert]:
        """Once the tool has rewritten the copies: its edit of an alert's line is that one's fix."""
        names = {path: name for name, path in self.paths.items()}
        paths = {alert.path for alert in alerts if alert.rule in rules}
        texts = {
            path: (self.contents[names[path]], (self.directory / names[path]).read_bytes())
            for path in paths
        }
        files = {file.path: file for file in compared({(p, p): t for p, t in texts.items()})}

        def fixed(alert: Alert) -> Alert:
            if alert.rule not in rules or not (edit := files[alert.path].edit_removing(alert.line)):
                return alert
            old, new = edit.removed, edit.added
            # Fixes of neighbouring lines make one edit.
            if len(old) == len(new):
                at = old.index(alert.line)
                old, new = old[at : at + 1], new[at : at + 1]
            text = "".join(f"{files[alert.path].new.lines[line - 1]}\n" for line in new)
            return replace(alert, fix=self.suggestion(names[alert.path], old, text))

        return list(map(fixed, alerts))


@contextmanager
def open_copies(workspace: Workspace, program: Program) -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        (directory := Path(scratch, "copies")).mkdir()
        yield Copies(workspace, program, directory)
