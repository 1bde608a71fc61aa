"""Review 100 ordinary merged changes: `python -m bench.ordinary CLONE...`.

`ordinary.json` names the five projects, of which it needs full clones.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from bench.cases import Pull
from bench.corpus import score


def _clone_with(commit: str, clones: list[str]) -> Path | None:
    for clone in clones:
        asking = ["git", "-C", clone, "cat-file", "-e", commit]
        if not subprocess.run(asking, capture_output=True, check=False).returncode:
            return Path(clone)
    return None


def main() -> None:
    total: Counter[str] = Counter()
    for change in json.loads(Path(__file__).with_name("ordinary.json").read_text()):
        name = f"{change['repository']}@{change['head']:.9}"
        if not (clone := _clone_with(change["head"], sys.argv[1:])):
            sys.exit(f"No clone that was given has {name}.")
        case = {"id": name, "locations": []}
        total.update(score(Pull("ordinary", case, clone, change["base"], change["head"]), []))
    print(json.dumps(total, indent=2))


if __name__ == "__main__":
    main()
