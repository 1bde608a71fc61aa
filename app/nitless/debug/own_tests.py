"""The user's `--test` command, made to run on the copy."""

import re
import shlex

from nitless.debug.project import Project
from nitless.errors import InputError
from nitless.sandbox.tools import Tools, installation, locate

# The word that starts each command of a list or pipeline, after any variables.
_PROGRAM = re.compile(r"(^|&&|\|\||[;|])(\s*(?:\w+=\S*\s+)*)([\w./+-]+)(?=\s|$)")


def on_the_copy(command: str, project: Project, toolchain: Tools) -> tuple[str, Tools]:
    """The command, and what it must see of the programs that it starts."""
    if not command.strip():
        raise InputError("--test is empty; give the command that runs your tests.")
    tools = Tools()
    # Kept from the replacement below: a virtual environment lies in the project, not in its copy.
    programs: list[str] = []

    def lend(match: re.Match[str]) -> str:
        nonlocal tools
        word, found = match[3], locate(match[3])
        is_toolchains = "/" not in word and any((f / word).exists() for f in toolchain.searched)
        if not found or is_toolchains or found.resolve() in project.files:
            return match[0]
        tools |= installation(found)
        programs.append(shlex.quote(str(found)) if "/" in word else word)
        return f"{match[1]}{match[2]}\0"

    command = _PROGRAM.sub(lend, command)
    root = rf"""{re.escape(str(project.root))}(?=[/\s"']|$)"""
    command = re.sub(root, "${COPY}", re.sub(f"'{root}", '"${COPY}"\'', command))
    return re.sub("\0", lambda _: programs.pop(0), command), tools
