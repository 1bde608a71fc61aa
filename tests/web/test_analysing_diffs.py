"""`POST /api/analyze` with a diff, with or without its files."""

import ast
from pathlib import Path

from nitless.review import pipeline
from nitless_webhook.analyses.fragments import Effort, as_python
from nitless_webhook.analyses.patches import read_patches
from tests.github.samples import BROKEN, CLEAN, FIXABLE
from tests.standin.model import defect
from tests.web.analysing import diff_of, places

FILLER = "".join(f"    LIMIT_{n} = {n}\n" for n in range(12))
BEFORE = f'''\
import subprocess

from shop.tax import rate


class Cart:
{FILLER}
    def export(self, name, paid):
        """Write the cart to a file.

        It is kept for a week.
        """
        if paid == "yes":
            for attempt in range(3):
                subprocess.run(
                    ["tar", "czf", name],
                    check=True,
                )
                return attempt

{FILLER}
    def total(self, prices):
        return sum(prices)
'''
AFTER = (
    BEFORE.replace('["tar", "czf", name],', 'f"tar czf {name}", shell=True,')
    .replace('paid == "yes"', 'paid is "yes"')
    .replace("sum(prices)", "sum(prices) * rate + shipping")
)
SELF_EVIDENT = [("cart.py", 25, "is-literal"), ("cart.py", 28, "shell-injection")]


def test_with_its_original_a_diff_gets_a_full_review(jobs):
    result = jobs.review(diff=diff_of(BEFORE, AFTER), files={"cart.py": BEFORE})
    assert places(result) == [*SELF_EVIDENT, ("cart.py", 47, "undefined-name")]
    assert result["skipped"] == []


def test_a_bare_diff_gets_what_is_sound_on_its_true_lines(jobs, all_graders):
    user = "from cart import Cart, rate\n\nprint(Cart().total([rate]), Cart.LIMIT_1, missing)\n"
    result = jobs.review(diff=diff_of(BEFORE, AFTER) + diff_of("", user, "use.py"))
    assert places(result) == [*SELF_EVIDENT, ("use.py", 3, "undefined-name")]
    assert (result["withheld"], result["complete"]) == ([], True)
    (skipped,) = result["skipped"]
    assert (skipped["what"], "send the original" in skipped["reason"]) == ("cart.py", True)
    literal = next(each for each in result["findings"] if each["line"] == 25)
    assert literal["suggestion"]["replacement"] == '        if paid == "yes":\n'
    assert literal["code_line"] == 22
    assert literal["code"] == "".join(AFTER.splitlines(True)[21:30])


def test_a_diff_that_shows_all_of_a_short_file_needs_no_original(jobs):
    assert places(jobs.review(diff=diff_of(CLEAN, BROKEN))) == [("cart.py", 2, "undefined-name")]
    assert places(jobs.review(diff=diff_of("a = 1\nb = 2\n", "a = c\nb = 2\n", context=0))) == []


def test_the_model_reads_a_bare_diff_and_is_told_what_it_lacks(jobs, scripted):
    scripted.finds(defect("cart.py", 47, "return sum(prices) * rate + shipping"))
    assert ("cart.py", 47, "model-bug") in places(jobs.review(diff=diff_of(BEFORE, AFTER)))
    assert "Only parts of this file were sent" in scripted.prompts("defects")[0]


def test_a_part_that_will_not_parse_is_named_and_is_no_syntax_error(jobs):
    result = jobs.review(diff=diff_of(BEFORE, BEFORE.replace("LIMIT_6 = 6", "not code at all", 1)))
    assert result["findings"] == []
    assert "lines 10 to 16 do not parse alone" in result["skipped"][1]["reason"]


def test_neither_a_call_that_is_cut_short_nor_an_example_in_prose_is_a_fault(jobs):
    before = '"""' + "Use it like this\n" * 8 + "use(1)\n" + "and so on\n" * 8 + '"""' + "\n" * 9
    before += 'print("%s %s %s %s" % (\n    1,\n    2,\n    3,\n    4,\n))\n'
    before += "\n" * 9 + 'print("%s" % (1,))\n'
    after = before.replace("use(1)", "eval(text)").replace('"%s" %', '"%s %s" %')
    diff = diff_of(before.replace('print("%s %s %s %s" % (', "print(("), after)
    assert places(jobs.review(diff=diff)) == [("cart.py", 42, "broken-format")]


def test_wherever_a_real_file_is_cut_its_stand_in_parses_and_keeps_the_lines():
    lines = Path(pipeline.__file__).read_text().splitlines(True)
    parsed = 0
    for index, line in enumerate(lines):
        edited = [*lines[:index], f"{line.rstrip()} \n", *lines[index + 1 :]]
        (patch,) = read_patches(diff_of("".join(lines), "".join(edited)), {})
        made = as_python(patch.hunks, Effort())
        ast.parse(made.old), ast.parse(made.new)
        kept = made.new.splitlines(True)
        assert all(kept[number - 1] == edited[number - 1] for number in made.true_lines)
        parsed += index + 1 in made.true_lines
    assert parsed > 0.9 * len(lines)


def test_a_diff_as_people_paste_it_gives_the_same_result(jobs):
    before, after = f"{CLEAN}\n\n{CLEAN}\n\nx = 1\n", f"{CLEAN}\n\n{BROKEN}\n\nx = 1\n"
    diff = diff_of(before, after, context=2)
    assert diff.endswith("\n \n \n")
    trimmed = "\r\n".join(line.rstrip() for line in diff.splitlines()).rstrip()
    saved = "\ufeff" + before.replace("\n", "\r\n").rstrip()
    result = jobs.review(diff=f"\ufeff{trimmed}", files={"cart.py": saved})
    assert result == jobs.review(diff=diff, files={"cart.py": before})
    assert places(result) == [("cart.py", 6, "undefined-name")]


def test_what_git_writes_is_understood(jobs, project):
    project.commit({"old name.py": BEFORE, "gone.py": CLEAN, "logo.png": b"\0a", "lib.py": CLEAN})
    git = project.git
    git("mv", "old name.py", "new name.py"), git("rm", "gone.py")
    (project.directory / "link.py").symlink_to("lib.py")
    project.write({"new name.py": BEFORE + FIXABLE, "café.py": BROKEN.rstrip(), "logo.png": b"\0b"})
    git("add", "--all")
    result = jobs.review(diff=git("diff", "--cached"), files={"old name.py": BEFORE})
    assert places(result) == [("café.py", 2, "undefined-name"), ("new name.py", 49, "is-literal")]
    skipped = {each["what"]: each["reason"] for each in result["skipped"]}
    assert skipped == {"link.py": "symbolic link", "logo.png": "binary"}


def test_no_name_and_no_settings_file_hides_a_fault(jobs):
    blinds = {".nitless.toml": 'exclude = ["*"]\n', ".gitattributes": "* linguist-generated\n"}
    diff = "".join(diff_of(text, f"{text}\n", name) for name, text in blinds.items())
    diff += diff_of("", "[core]\n", ".git/config") + diff_of("", BROKEN, "../../x.py")
    assert places(jobs.review(diff=diff, files=blinds)) == [("x.py", 2, "undefined-name")]


def test_a_bad_diff_is_refused_with_its_cause(jobs):
    good = diff_of(CLEAN, BROKEN)
    for body, words in [
        ({"diff": CLEAN}, "changes no line"),
        ({"diff": good.split("\n", 2)[2]}, "cannot be read"),
        ({"diff": good.replace("+1,2", "+1,3")}, "cannot be read"),
        ({"diff": f"{good}+lost = 1\n"}, "Line 7 of the diff is past the end"),
        ({"diff": good + "\n" * 100_000}, "over 100,000 lines"),
        ({"diff": good * 2}, "`cart.py` is there twice"),
        ({"diff": good + diff_of("", CLEAN, "cart.py/x.py")}, "both a file and a folder"),
        ({"diff": good.replace("+1,2", "+999999999,2")}, "500,000 lines"),
        ({"diff": "".join(diff_of("", "x\n", f"{n}.py") for n in range(201))}, "limit of 200"),
        ({"diff": f"{good}diff --git {'://' * 99} \n"}, "Line 7 of the diff names no file"),
        ({"diff": f"{good}Binary files {'a and ' * 30}\n"}, "Line 7 of the diff names no file"),
        ({"diff": f"{good}diff --git a://{' ' * 999}\n"}, "Line 7 of the diff names no file"),
        ({"diff": good, "files": {"cart.py": BROKEN}}, "does not fit `cart.py`"),
    ]:
        answer = jobs.send(**body)
        assert answer.status_code == 422, words
        assert words in answer.json()["detail"]
