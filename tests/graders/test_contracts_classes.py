"""Overrides and attributes that a change puts out of step, each beside near misses."""

from functools import partial

import pytest

from tests.graders.cases import Case, review_cases
from tests.graders.contract_cases import add_case

pytestmark = pytest.mark.xdist_group("contracts-classes")

CASES = {}
case = partial(add_case, CASES)


ASYNC = ("def", "async def")
BASE = "class BaseQ:\n    def drawQ(self): ...\n    def run(self):\n        self.drawQ()\n"
HEIR = "class Heir(BaseQ):\n    def drawQ(self):\n        print(1)\n"
FAR_HEIR, MISMATCH = f"from .a import BaseQ\n{HEIR}", "override-mismatch a.py:2 b.py:3"
PASSED = (BASE, BASE.replace("drawQ(self)", "drawQ(self, ink=0)").replace("drawQ()", "drawQ(1)"))
case("a base that passes more", BASE, PASSED, FAR_HEIR, MISMATCH)
case(
    "a base that needs more",
    "class BaseQ:\n    def drawQ(self): ...\n",
    ("self", "self, ink"),
    FAR_HEIR,
    MISMATCH,
)
case("a base that only takes more", BASE, ("drawQ(self)", "drawQ(self, ink=0)"), FAR_HEIR)
case("an override that takes anything", BASE, PASSED, FAR_HEIR.replace("self", "self, *more"))
case(
    "a base made async",
    BASE,
    (BASE, BASE.replace("def", "async def").replace("self.", "await self.")),
    FAR_HEIR,
    MISMATCH,
)
case(
    "an override that needs more",
    BASE + HEIR,
    ("(self):\n        print", "(self, ink):\n        print"),
    "",
    "override-mismatch a.py:6 a.py:4",
)
case(
    "an override made async",
    BASE + HEIR,
    (HEIR, HEIR.replace(*ASYNC)),
    "",
    "override-mismatch a.py:6 a.py:2",
)
case(
    "both made async",
    BASE + HEIR,
    (BASE + HEIR, (BASE + HEIR).replace(*ASYNC).replace("self.", "await self.")),
)
case("a base's method renamed", BASE, ("drawQ", "paintQ"), FAR_HEIR, "lost-override a.py:2 b.py:3")
case(
    "an override renamed",
    BASE + HEIR,
    (HEIR, HEIR.replace("drawQ", "paintQ")),
    "",
    "lost-override a.py:6",
)
case("both renamed", BASE + HEIR, ("drawQ", "paintQ"))
SUITE = "class TestA:\n    def test_x(self): ...\nclass TestB(TestA):\n    def {}(self): ...\n"
CASES["a test renamed"] = Case(*({"test_a.py": SUITE.format(n)} for n in ("test_x", "test_other")))

SET = "        self.logQ = []\n"
JOB = f"class Job:\n    def __init__(self, loud):\n        self.loud = loud\n{SET}"
READ = "    def run(self):\n        self.logQ.append(1)\n"
IF_LOUD, UNSET = (SET, f"        if loud:\n    {SET}"), "unset-attribute a.py:{} a.py:{}"
case("set under a condition", JOB + READ, IF_LOUD, "", UNSET.format(4, 7))
case(
    "set after a return",
    JOB + READ,
    (SET, f"        if loud:\n            return\n{SET}"),
    "",
    UNSET.format(4, 8),
)
case(
    "set on both branches",
    JOB + READ,
    (SET, f"{IF_LOUD[1]}        else:\n            self.logQ = [0]\n"),
)
case(
    "set unless it raises",
    JOB + READ,
    (SET, f"{IF_LOUD[1]}        else:\n            raise ValueError\n"),
)
LATER = (SET, f"    def open(self):\n{SET}")
case("set later", JOB + READ, LATER)
case(
    "set later, and tested",
    JOB + "    def is_busy(self):\n        return not self.logQ\n",
    LATER,
    "",
    "unset-attribute a.py:4 a.py:7",
)
case("set by a helper", JOB + READ, (SET, f"        self.clear()\n    def clear(self):\n{SET}"))
case(
    "read under that condition",
    JOB + READ.replace("        self", "        if self.loud:\n            self"),
    IF_LOUD,
)
case(
    "read by a method that runs under that condition",
    JOB + READ + "    def start(self):\n        if self.loud:\n            self.run()\n",
    IF_LOUD,
)
LAZY = (
    "class Lazy:\n    def log(self):\n        if not hasattr(self, 'logQ'):\n"
    f"    {SET}        return self.logQ\n"
)
case("new code that does not ask", LAZY, (LAZY, LAZY + READ), "", "unchecked-attribute a.py:7")
case(
    "new code that has it set", LAZY, (LAZY, LAZY + READ.replace(":\n", ":\n        self.log()\n"))
)
case("old code that does not ask either", LAZY + READ, (READ, READ + READ.replace("run", "go")))
SUPER = "        super().__init__(1)\n"
NIGHTLY = f"class Nightly(Job):\n    def __init__(self):\n{SUPER}        self.hour = 2\n"
case("a lost call to the base", JOB + READ + NIGHTLY, (SUPER, ""), "", UNSET.format(9, 6))
case("the base's work done here", JOB + READ + NIGHTLY, (SUPER, SET))
case(
    "a new constructor that skips the base's",
    JOB + READ + "class Nightly(Job):\n    hour = 2\n",
    ("    hour = 2\n", "    def __init__(self):\n        self.hour = 2\n"),
    "",
    UNSET.format(8, 6),
)
case(
    "a circle of bases", "class A(B):\n    def f(self): ...\nclass B(A): ...\n", ("self", "self, a")
)


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("contracts"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments
