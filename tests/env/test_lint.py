import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict

import pytest

from nitless.env.lint.kinds import KINDS
from nitless.env.reward import grade
from nitless.review.issue import Issue
from tests.env.generated import task_of, tasks_of


def python(*arguments, cwd, **variables):
    environment = os.environ | {"HOME": str(cwd), "PYTHONUTF8": "1"} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def example(message):
    """The first task with such a message, the true issue, and its line."""
    return next(
        (task, issue, task.code.split("\n")[issue.line - 1])
        for task in tasks_of("lint-fix")
        for issue in task.answer
        if re.match(message, issue.description)
    )


def is_fixed(task, issue, suggestion, **changes):
    return grade(task, [issue.model_copy(update={"suggestion": suggestion} | changes)]).fixed == 1


@pytest.mark.slow
def test_stock_pylint_gives_the_key(tmp_path):
    tasks = {f"task_{seed}.py": task for seed, task in enumerate(tasks_of("lint-fix")[:20])}
    for name, task in tasks.items():
        (tmp_path / name).write_text(task.code, encoding="utf-8")
    # That one message compares files with each other.
    run = python("-m", "pylint", "-f", "json", "-d", "duplicate-code", *tasks, cwd=tmp_path)
    answers = defaultdict(list)
    for said in json.loads(run.stdout):
        description = f"{said['message-id']} {said['symbol']}"
        answers[said["path"]].append(
            Issue(line=said["line"], issue_type="lint", description=description)
        )
    assert {grade(task, answers[name]).total for name, task in tasks.items()} == {0.7}


@pytest.mark.slow
def test_every_program_works(capsys):
    for task in tasks_of("lint-fix"):
        exec(task.code, {"__name__": "__main__"})
        assert capsys.readouterr().out.count("\n") >= 6


def test_programs_are_varied():
    tasks = tasks_of("lint-fix")
    kinds = Counter(fault.kind for task in tasks for fault in task.faults)
    assert kinds.keys() == set(KINDS)
    assert min(kinds.values()) >= 50
    assert len({len(task.faults) for task in tasks}) >= 5
    assert 50 <= sum(not task.code.isascii() for task in tasks) < 100


def test_another_process_makes_the_same_task_without_the_extra(tmp_path):
    script = (
        "import sys; sys.modules.update(fastapi=None, gymnasium=None); import nitless.env.episode;"
        "task = nitless.env.catalog.generate('lint-fix', 7); print(task.code, task.answer)"
    )
    task = task_of("lint-fix", 7)
    run = python("-c", script, cwd=tmp_path, PYTHONHASHSEED="123")
    assert (run.stdout, run.stderr) == (f"{task.code} {task.answer}\n", "")


@pytest.mark.parametrize(
    ("message", "description"),
    [
        ("Unused", "This module is imported but never used."),
        ("Unused", "Nothing in the file refers to it, so the import can go."),
        ("Unused", "Unnecessary import; it slows start-up and misleads readers."),
        ("Unused", "Remove this import"),
        ("Function name", "camelCase instead of snake_case"),
        ("Function name", "The identifier doesn\u2019t follow PEP 8."),
        ("Constant name", "Module-level constants should be written in UPPER_CASE."),
        ("Class name", "Class names should use CapWords."),
        ("Missing function", "Public function is undocumented, so help() shows nothing."),
        ("Missing function", "No description of what it does."),
        ("Missing module", "The file starts with comments rather than a doc-string."),
        ("Trailing", "There are spaces at the end of the line."),
        ("Trailing", "W291"),
        ("Bad indentation", "Over-indented: the body should be 4 spaces deeper than its header."),
        ("Bad indentation", "Found 6 spaces, expected 8"),
        ("More than one", "The body of the `if` belongs on its own line."),
        ("More than one", "Compound statement on one line"),
        ("Line too long", "Exceeds the limit of 100 characters and is hard to read."),
    ],
)
def test_an_honest_description_fits_its_own_kind_and_no_other(message, description):
    other = "Line too long" if message.startswith(("Unused", "Missing")) else "Unused"
    for about, fits in ((message, 1), (other, 0)):
        task, issue, _ = example(about)
        said = issue.model_copy(update={"description": description, "suggestion": None})
        assert grade(task, [said]).described == fits


@pytest.mark.parametrize("message", ["Function name", "Argument", "Variable", "Method name"])
def test_any_good_new_name_is_carried_to_its_uses(message):
    task, issue, line = example(message)
    old = issue.description.split('"')[1]
    assert is_fixed(task, issue, line.replace(old, "quite_new"))
    assert not is_fixed(task, issue, line.replace(old, "stillBad"))


def test_a_name_may_be_changed_by_hand_everywhere():
    task, issue, _ = example("Function name")
    rest = task.code.split("\n")[issue.line - 1 : -1]
    text = "\n".join(rest).replace(issue.description.split('"')[1], "quite_new")
    assert is_fixed(task, issue, text, end_line=issue.line + len(rest) - 1)


def test_a_new_name_must_not_be_taken():
    task, issue, line = example("Variable")
    head = "\n".join(task.code.split("\n")[: issue.line])
    parameter = re.findall(r"def \w+\((\w+)", head)[-1]
    for taken in (parameter, "main", "len"):
        assert not is_fixed(task, issue, line.replace(issue.description.split('"')[1], taken))


def test_a_docstring_may_say_anything_but_must_be_one():
    task, issue, line = example("Missing function")
    assert is_fixed(task, issue, f'{line.strip()}\n    """Do the work.\n\n    In full.\n    """')
    assert not is_fixed(task, issue, f'{line.strip()}\n    """ """')
    assert not is_fixed(task, issue, f'{line.strip()}\n    """."""')
    assert not is_fixed(task, issue, f'{line.strip()}\n    """{"long " * 30}"""')
    assert not is_fixed(task, issue, f'{line.strip()}\n    """Stop."""\n    return None')


def test_an_import_must_go_and_not_be_put_to_use():
    task, issue, line = example("Unused import")
    assert is_fixed(task, issue, "# Not needed.")
    assert not is_fixed(task, issue, f"{line}\nprint({line.split()[1]})")
    assert not is_fixed(task, issue, "import this")
    assert not is_fixed(task, issue, "#" * 10_000)


def test_bad_fixes_do_not_spoil_the_good_ones_beside_them():
    task, issue, _ = example("Trailing")
    spoilt = issue.model_copy(update={"suggestion": f"{issue.suggestion}\n   \n"})
    others = [each for each in task.answer if each != issue]
    assert grade(task, [spoilt, *others]).fixed == len(others)
    assert grade(task, [spoilt, issue, *others]).total == 0.9
