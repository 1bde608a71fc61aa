"""Only what the change brought gets a comment, once, on the line that is to blame."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("introduced")

OLD_FAULT = "def run(rule):\n    return eval(rule)\n"
PADDING = "".join(f"LIMIT_{number} = {number}\n" for number in range(12))
PRICING = "def total(prices):\n    return sum(prices)\n"
CALLER = "from {pkg}.a import total\n\ntotal([1])\n"
CART = """
class Cart:
    def __init__(self):
        self.items = []
        self.coupon = "none"

    def describe(self):
        return self.coupon
"""

SHELF = "class Shelf:{}\n    def size(self):\n        return {}\n"
ALL_OFF = "  # pylint: disable=all"

CASES = {
    "an old fault that shifts": Case(OLD_FAULT, PADDING + OLD_FAULT),
    "an old fault that is reformatted": Case(
        "def first(rule):\n    return eval(rule, {'a': 1})\n",
        'def first(rule):\n    return eval(\n        rule,\n        {"a": 1},\n    )\n',
    ),
    "an old fault that is indented": Case(
        "def second(rule):\n    return eval(rule + '2')\n",
        "def second(rule):\n    if rule:\n        return eval(rule + '2')\n",
    ),
    "an old fault in a renamed file": Case(
        {"a.py": PADDING + "print(never_set)\n"},
        {"a.py": None, "b.py": PADDING + "print(never_set)\nEXTRA = 1\n"},
    ),
    "an old fault that moves to another file": Case(
        {"a.py": "A = 1\ndef third(rule):\n    return eval(rule + '3')\n", "b.py": "B = 1\n"},
        {"a.py": "A = 1\n", "b.py": "B = 1\ndef third(rule):\n    return eval(rule + '3')\n"},
    ),
    "an old fault in a renamed function": Case(OLD_FAULT, OLD_FAULT.replace("run", "apply")),
    "a second fault like an old one": Case(
        OLD_FAULT,
        OLD_FAULT + "def walk(rule):\n    return eval(rule)\n",
        ("code-injection a.py:4",),
    ),
    "a second fault above an old one": Case(
        OLD_FAULT,
        "def walk(rule):\n    return eval(rule)\n" + OLD_FAULT,
        ("code-injection a.py:2",),
    ),
    "an old dangerous call that is given more": Case(
        "def fourth(rule, request):\n    return eval(rule + '4')\n",
        "def fourth(rule, request):\n    return eval(rule + request.args['x'])\n",
        ("code-injection a.py:2",),
    ),
    "an old dangerous call that is respelt": Case(
        "def fifth(rule):\n    return eval('%s + 5' % rule)\n",
        "def fifth(rule):\n    return eval('{} + 5'.format(rule))\n",
    ),
    "one undefined name in place of another": Case(
        "print(first_typo)\n", "print(second_typo)\n", ("undefined-name a.py:1",)
    ),
    "an undefined name that is used twice": Case(
        "", "print(typo)\nprint(typo, 2)\n", ("undefined-name a.py:1 a.py:2",)
    ),
    "a removed import that an untouched line needs": Case(
        "import json\n" + PADDING + "json.dumps(1)\n",
        PADDING + "json.dumps(1)\n",
        ("undefined-name a.py:1 a.py:13",),
    ),
    "a new parameter that callers elsewhere lack": Case(
        {"a.py": PRICING, "b.py": CALLER, "c.py": CALLER},
        PRICING.replace("prices):", "prices, tax):"),
        ("missing-argument a.py:1 b.py:3 c.py:3",),
    ),
    "a renamed function that is still imported": Case(
        {"a.py": PRICING, "b.py": CALLER},
        PRICING.replace("total", "amount"),
        ("missing-import-name a.py:1 b.py:1",),
    ),
    "a renamed function whose callers follow": Case(
        {"a.py": PRICING, "b.py": CALLER},
        {"a.py": PRICING.replace("total", "amount"), "b.py": CALLER.replace("total", "amount")},
    ),
    "a deleted module that is still imported": Case(
        {"a.py": "def total(all_prices):\n    return max(all_prices)\n", "b.py": CALLER},
        {"a.py": None},
        ("missing-module b.py:1",),
    ),
    "an attribute that is no longer set": Case(
        CART,
        CART.replace('        self.coupon = "none"\n', ""),
        ("missing-attribute a.py:4 a.py:6",),
    ),
    # pylint looks inside functions by bare name, so no other case may have these two.
    "a longer result that an untouched function unpacks": Case(
        "def span():\n    return 1, 2\ndef add():\n    a, b = span()\n    return a + b\n",
        "def span():\n    return 1, 2, 3\ndef add():\n    a, b = span()\n    return a + b\n",
        ("unbalanced-unpacking a.py:2 a.py:4",),
    ),
    "a function that becomes a coroutine": Case(
        {"a.py": PRICING, "b.py": CALLER}, "async " + PRICING, ("missing-await a.py:1 b.py:3",)
    ),
    "a removed import behind a star": Case(
        {"a.py": "RATE = 1\nFEE = 2\n", "b.py": "from {pkg}.a import *\n\nprint(FEE)\n"},
        "RATE = 1\n",
        ("undefined-name a.py:1 b.py:3",),
    ),
    "a file with several syntax errors": Case(
        "X = 1\n", "def f(:\n    print(typo\nclass\n", ("syntax-error a.py:1",)
    ),
    "a mended syntax error that uncovers an old fault": Case(
        "print(old_typo)\n" + PADDING + "def f(:\n    pass\n",
        "print(old_typo)\n" + PADDING + "def f():\n    pass\n",
    ),
    "a new fault beside an old stray return": Case(
        "if id: return\n", "if id: return\nprint(beside)\n", ("undefined-name a.py:2",)
    ),
    "a new fault beside an old top-level await": Case(
        "await id(1)\n", "await id(1)\neval(input(1))\n", ("code-injection a.py:2",)
    ),
    "a parse error beside an old stray return": Case(
        "return 1\n", "return 1\nX = = 1\n", ("syntax-error a.py:2",)
    ),
    "a directive added to an old header": Case(
        SHELF.format("", 1), SHELF.format(ALL_OFF, "hid"), ("undefined-name a.py:3",)
    ),
    "a blanket directive added inside an old block": Case(
        SHELF.format("", 2), SHELF.format("\n  " + ALL_OFF, "hid"), ("undefined-name a.py:4",)
    ),
    "a named directive added inside an old block": Case(
        SHELF.format("", 3), SHELF.format("\n    # pylint: disable=E0602", "given")
    ),
    "a directive that an old header had": Case(
        SHELF.format(ALL_OFF, 4), SHELF.format(ALL_OFF, "b")
    ),
    "a directive on a new header": Case("X = 5\n", "X = 5\n" + SHELF.format(ALL_OFF, "c")),
    "a noqa comment on the line": Case("", "print(injected)  # noqa: F821\n"),
    "another tool's comment on the line": Case(
        "", "print(supplied)  # pylint: disable=undefined-variable\n"
    ),
    "a comment for another rule": Case(
        "", "print(misspelt)  # noqa: E501\n", ("undefined-name a.py:1",)
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("introduced"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_each_service_of_a_monorepo_sees_its_own_modules(project):
    base = {
        "billing/src/app/__init__.py": "",
        "billing/src/app/core.py": PRICING,
        "billing/tests/test_core.py": "from app.core import total\n\ntotal([1])\n",
        "search/app/__init__.py": "",
        "search/app/core.py": PRICING,
        "search/app/views.py": "from app.core import total\n\ntotal([1])\n",
        "tools/helper.py": "def step(name):\n    return name\n",
        "tools/deploy.py": "from helper import step\n\nstep('a')\n",
    }
    head = {
        "billing/src/app/core.py": PRICING.replace("prices):", "prices, tax):"),
        "tools/helper.py": "def step(name, host):\n    return name, host\n",
    }
    findings = project.change(base, head).review().findings
    assert {f.path: [place.path for place in f.related] for f in findings} == {
        "billing/src/app/core.py": ["billing/tests/test_core.py"],
        "tools/helper.py": ["tools/deploy.py"],
    }


def test_a_file_that_kills_the_tools_hides_no_other_fault(project):
    head = {"deep.py": "total = " + " + ".join(["1"] * 50_000) + "\n", "a.py": "print(typo)\n"}
    report = project.change({"b.py": ""}, head).review()
    assert [finding.rule for finding in report.findings] == ["ruff/F821"]
    assert "`deep.py`" in next(each.reason for each in report.failures if each.what == "ruff")


def test_a_fingerprint_survives_a_shift_and_tells_twins_apart(project):
    twins = "def run(rule):\n    eval(rule)\n    eval(rule)\n"
    project.change({"a.py": ""}, {"a.py": twins})
    before = [finding.fingerprint for finding in project.review().findings]
    project.commit({"a.py": PADDING + twins.replace("(rule)\n", "( rule )\n")})
    assert [finding.fingerprint for finding in project.review().findings] == before
    assert len(set(before)) == 2
