"""A seed as a program with lint in it, whose key is what pylint says."""

from collections.abc import Sequence

from nitless.env.lint import slips
from nitless.env.lint.checking import PYLINT, check_fixes, renamed
from nitless.env.lint.kinds import BY_SYMBOL
from nitless.env.lint.programs import clean_program
from nitless.env.lint.slips import Program, Slip, Spoiler
from nitless.env.probing.dice import Dice
from nitless.env.task import Fault, Task
from nitless.finding import Category
from nitless.review.issue import Issue

NAME = "lint-fix"
SUMMARY = "Find and fix what pylint reports: unused imports, naming, docstrings and spacing."
_DESCRIPTION = """\
Find what pylint, with its default settings, reports in this Python program: unused imports, names \
in the wrong style, missing docstrings, and spacing (trailing whitespace, indentation, several \
statements on a line, lines of over 100 characters). Each is an issue of type lint, on the line \
that pylint names. A fix must not change what the program does.

- For a name, report and rewrite the line that defines it. Its uses are renamed for you.
- For a docstring, report the `def` or `class` line (line 1 for the module), and suggest that line \
together with the docstring.
- To change a line's indentation, suggest it with the right indentation."""

# With fewer, a lucky guess would pay for a wrong one beside it.
_FAULTS = (7, 12)
# Each is drawn at most as often as it stands here. Imports are few, as their place can be guessed.
_SPOILERS: Sequence[Spoiler] = (
    *[slips.unused_imports] * 2,
    *[slips.bad_names] * 6,
    *[slips.missing_docstrings] * 5,
    *[slips.trailing_spaces] * 3,
    *[slips.bad_indents, slips.shared_lines, slips.long_lines] * 2,
)


def generate(seed: int) -> Task:
    dice = Dice(NAME, seed)
    program = Program(clean_program(dice))
    code, fixes = _spoilt(program, _chosen(program, dice))
    faults = (
        Fault(
            issue=Issue(
                line=message.line,
                issue_type=Category.LINT,
                severity="warning" if message.symbol == "unused-import" else "info",
                description=message.text,
                suggestion=fixes.get(message.line),
            ),
            lines=frozenset({message.line}),
            kind=BY_SYMBOL.get(message.symbol),
        )
        for message in PYLINT.lint(code)
    )
    return Task(
        id=NAME,
        difficulty="easy",
        description=_DESCRIPTION,
        code=code,
        faults=tuple(faults),
        check_fixes=check_fixes,
    )


def _chosen(program: Program, dice: Dice) -> list[Slip]:
    options = {each: dice.shuffled(each(program, dice)) for each in dict.fromkeys(_SPOILERS)}
    wanted = dice.number(*_FAULTS)
    chosen: list[Slip] = []
    claimed: set[int] = set()
    for spoiler in dice.shuffled(_SPOILERS):
        free = (slip for slip in options[spoiler] if claimed.isdisjoint(slip.claims))
        if len(chosen) < wanted and (slip := next(free, None)):
            chosen.append(slip)
            claimed |= slip.claims
    return chosen


def _spoilt(program: Program, chosen: Sequence[Slip]) -> tuple[str, dict[int, str]]:
    """The code, and the fix for each of its faulty lines."""
    lines: list[str] = []
    fixes, copied = {}, 0
    for slip in sorted(chosen, key=lambda slip: slip.lines.start):
        lines += program.lines[copied : slip.lines.start - 1]
        fixes[len(lines) + 1] = slip.fix
        lines += slip.text.split("\n")
        copied = slip.lines.stop - 1
    code = "\n".join([*lines, *program.lines[copied:]])
    return renamed(code, (slip.renaming for slip in chosen)), fixes
