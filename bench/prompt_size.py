"""What the click pull request sends to the model that is set: `python -m bench.prompt_size`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import click_pull
from bench.cases import git
from bench.corpus import NITLESS

_MOST_CHARACTERS = 130_000


def usage(repo: Path) -> dict[str, int]:
    command = [NITLESS, "review", "--base", "base", "--head", "main", "--format", "json"]
    environment = os.environ | {"NITLESS_HOME": str(repo.with_name("home"))}
    done = subprocess.run(command, cwd=repo, env=environment, stdout=subprocess.PIPE, check=False)
    report = json.loads(done.stdout)
    counts = {name: report["usage"][name] for name in ("calls", "prompt_characters")}
    return counts | {"complete": report["complete"]}


def main() -> None:
    if not os.environ.get("NITLESS_MODEL"):
        sys.exit("Set NITLESS_MODEL.")
    with tempfile.TemporaryDirectory() as scratch:
        repo = click_pull.build(Path(scratch, "click"))
        runs = {"first": usage(repo), "repeat": usage(repo)}
        file = repo / "click/formatting.py"
        file.write_text(file.read_text().replace("col_max: int = 30", "col_max: int = 32"))
        git(repo, "commit", "-qam", "Change one line")
        runs["one_line"] = usage(repo)
    print(json.dumps(runs, indent=2))
    is_small = runs["first"]["prompt_characters"] <= _MOST_CHARACTERS
    sys.exit(not (is_small and runs["first"]["complete"] and runs["repeat"]["calls"] == 0))


if __name__ == "__main__":
    main()
