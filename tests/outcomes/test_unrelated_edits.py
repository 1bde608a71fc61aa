"""Whatever else is done to a file, a comment's outcome stays the same."""

import random

from tests.outcomes.stage import (
    FILE,
    PAID,
    REWRITTEN,
    STILL_FAULTY,
    SUGGESTED,
    History,
    Stage,
    files_of,
)

# The commented function afterwards, and what that alone gives.
FATES = {
    PAID: "open",
    SUGGESTED: "applied",
    REWRITTEN: "fixed",
    STILL_FAULTY: "edited",
    f"{PAID.rstrip()}  # noqa\n": "rejected",
    "": "removed",
}
# Some look like the flagged line, or have its fault or its suggestion's shape.
BODIES = (
    "return status",
    "return status == {n}",
    'return status is "s{n}"',
    'return status == "s{n}"',
    "print(status, {n})\n    return None",
)
SEED, ROUNDS = 1, 5


def neighbour(dice, is_original=False):
    """A later one takes another argument, or it could be the commented one, renamed and edited."""
    number = dice.randrange(10**6)
    body = dice.choice([each for each in BODIES if not (is_original and " is " in each)])
    text = f"def other{number}(status):\n    {body.format(n=number)}\n"
    return text if is_original else text.replace("status", "order")


def disturbed(parts, dice):
    """`None` among the parts stands for the commented function."""
    parts = list(parts)
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(parts))
        edit = dice.choice(("add", "comment", "move", "delete", "replace"))
        if edit in ("add", "comment"):
            new = neighbour(dice) if edit == "add" else f"# Note {dice.randrange(100)}.\n"
            parts.insert(at + dice.randrange(2), new)
        elif edit == "move":
            parts.insert(dice.randrange(len(parts)), parts.pop(at))
        elif parts[at] is not None:
            parts[at : at + 1] = [neighbour(dice)] if edit == "replace" else []
    return parts


def written(parts, function, gap="\n\n"):
    return gap.join(function if part is None else part for part in parts)


def test_unrelated_edits_never_change_an_outcome(bot, open_pull):
    dice, fates = random.Random(SEED), [*FATES] * 4
    layouts = [[neighbour(dice, True), None, neighbour(dice, True)] for _ in fates]
    histories = [
        History(f"h{n}", FATES[fate], start=written(layouts[n], PAID))
        for n, fate in enumerate(fates)
    ]
    stage = Stage(bot, open_pull, histories).begin()

    for _ in range(ROUNDS):
        files = {}
        for number, (layout, fate) in enumerate(zip(layouts, fates, strict=True)):
            text = written(disturbed(layout, dice), fate, "\n" * dice.randrange(4))
            text = text.replace("\n", dice.choice(("\n", "\n", "\r\n")))
            files |= files_of({FILE: text, "extra.py": neighbour(dice)}, number)
        stage.pull.repo.commit(stage.pull.branch, files)

        stage.check("open", are_noted=False)
