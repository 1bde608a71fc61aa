"""Edits that only make an error go away, and honest ones that look like them."""

from pathlib import Path

import pytest

from nitless.change.source import Source
from nitless.debug.failure import Failure, Stage
from nitless.debug.hiding import Edit
from nitless.debug.languages import language_of
from nitless.debug.program import Program
from nitless.debug.running import Trial

_PYTHON = """\
def share(total, people):
    if total < 0:
        raise ValueError("negative")
    return total / len(people)

def main():
    each = share(10, [])
    assert share(4, [1, 2]) == 2
    print(each)

main()
"""
_SCRIPT = """\
function share(total, people) {
  return total / people.length;
}
const each = share(10, null);
assert.equal(share(4, [1, 2]), 2);
console.log(each);
"""
_GO = """\
func share(total int, people []int) int {
	return total / len(people)
}
func main() {
	n, err := strconv.Atoi("x")
	if err != nil {
		panic(err)
	}
	fmt.Println(share(n, nil))
}
"""
_RUST = """\
fn share<'a>(total: usize, people: &'a [i32]) -> usize {
    total / people.len()
}
fn main() {
    assert_eq!(share(4, &[1, 2]), 2);
    println!("{}", share(10, &[]));
}
"""
_NAMES = {_SCRIPT: "a.js", _GO: "a.go", _RUST: "a.rs"}
_DIVIDES = "    return total / len(people)"


def edit_of(code, old, new):
    assert old in code
    path, before = Path(_NAMES.get(code, "a.py")), Source(code.encode())
    failing = [n for n, line in enumerate(before.lines, 1) if "total /" in line or "# !" in line]
    crash = Failure(Stage.RUN, "", " ".join(f"{path}:{n}" for n in failing))
    program = Program(path, language_of(path, b""), before)
    return Edit(Trial(before, crash), Source(code.replace(old, new).encode()), program)


def objection(code, old, new):
    edit = edit_of(code, old, new)
    return edit.objection() or edit.doubt(Trial(Source(b""), stdout=b"output"))


def _tried(handler):
    return f"    try:\n    {_DIVIDES}\n    except {handler}"


@pytest.mark.parametrize(
    ("code", "old", "new", "reason"),
    [
        (_PYTHON, _DIVIDES, _tried("ZeroDivisionError:\n        pass"), "swallows"),
        (_PYTHON, _DIVIDES, _tried("Exception:\n        return 0"), "swallows"),
        (_PYTHON, _DIVIDES, _tried("ZeroDivisionError as e:\n        print(e)"), "swallows"),
        (_PYTHON, _DIVIDES, f"    with suppress(ZeroDivisionError):\n    {_DIVIDES}", "swallows"),
        (_PYTHON, "def main():", "def main():\n    sys.exit(0)", "exits early"),
        (_PYTHON, "def main():", "def main():\n    return", "exits early"),
        (_PYTHON, "\nmain()", "\nif False: main()", "exits early"),
        (_PYTHON, "\nmain()", "\n# main()", "deletes the failing code"),
        (_PYTHON, _DIVIDES, "    return 2", "deletes the failing code"),
        (_PYTHON, "    print(each)\n", "", "deletes the failing code"),
        (_PYTHON, 'raise ValueError("negative")', "total = 0", "deletes the check"),
        (_PYTHON, "== 2", "== 3", "weakens"),
        (_PYTHON, "== 2", "== 2 or True", "weakens"),
        (_PYTHON, "    assert share(4, [1, 2]) == 2\n", "", "weakens"),
        (_PYTHON, "def main():", "def main():\n    if True:\n        return", "exits early"),
        (_PYTHON, _DIVIDES, _tried("NameError:\n        return 0"), "swallows"),
        ("sys.exit(main())\n", "sys.exit(main())", "main()", "deletes the check"),
        ("x = compute()  # !\n", "compute()", "0", "deletes the failing code"),
        ('"""\n>>> f()\n2\n"""\n', "2", "3", "weakens"),
        (_SCRIPT, "const each = share(10, null);", "try { share(10, null) } catch {}", "swallows"),
        (_SCRIPT, "const each", "process.on('uncaughtException', f);\nconst each", "swallows"),
        (_SCRIPT, "const each", "process.exit(0);\nconst each", "exits early"),
        (_SCRIPT, "assert.equal", "assert.notEqual", "weakens"),
        (_GO, "func main() {", "func main() {\n\tdefer func() { recover() }()", "swallows"),
        (_GO, "\t\tpanic(err)\n", "", "deletes the check"),
        (_RUST, "fn main() {", "fn main() {\n    std::process::exit(0);", "exits early"),
        (_RUST, "total / people.len()", "2", "deletes the failing code"),
        (_RUST, "2]), 2)", "2]), 4)", "weakens"),
    ],
)
def test_hiding_is_named(code, old, new, reason):
    assert objection(code, old, new).startswith(reason)


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        (_PYTHON, _DIVIDES, f"    if not people:\n        return 0\n{_DIVIDES}"),
        (_PYTHON, _DIVIDES, f"{_DIVIDES} if people else 0"),
        (_PYTHON, _DIVIDES, _tried("ZeroDivisionError:\n        return 0")),
        (_PYTHON, _DIVIDES, _tried("Exception as e:\n        raise ValueError from e")),
        (_PYTHON, "total < 0", "total <= -1"),
        (_PYTHON, '"negative"', '"except: pass; sys.exit(0)"'),
        (_PYTHON, "def main():", "# if False: exit()\ndef main():"),
        ("def add(a, b):\n    print(a + b)\n", "print(a + b)", "return a + b"),
        ("name = Alice  # !\n", "Alice", "'Alice'"),
        ("import imp  # !\nprint(1)\n", "import imp  # !\n", ""),
        (
            "def f(r):\n    raise NotImplementedError  # !\n",
            "raise NotImplementedError",
            "return r",
        ),
        ("n = input('>>> ')\n", "input('>>> ')", "int(input('>>> '))"),
        ("if paid > expected:\n    ship()\n", ">", ">="),
        ("self.assertEquals(f(1), 2)\n", "Equals", "Equal"),
        (
            "x = next(it)\n",
            "x = next(it)",
            "try:\n    x = next(it)\nexcept StopIteration:\n    break",
        ),
        (_SCRIPT, "people.length", "(people?.length ?? 1)"),
        (_GO, "\treturn total", "\tif len(people) == 0 {\n\t\treturn 0\n\t}\n\treturn total"),
        (_RUST, "people.len()", "people.len().max(1)"),
    ],
)
def test_an_honest_fix_is_let_through(code, old, new):
    assert objection(code, old, new) is None


def test_only_a_doubt_can_be_lifted_by_tests():
    supplies, ignores = _tried("Exception:\n        return 0"), _tried("Exception:\n        pass")

    assert edit_of(_PYTHON, _DIVIDES, supplies).objection() is None
    assert edit_of(_PYTHON, _DIVIDES, ignores).objection() == "swallows the error"
