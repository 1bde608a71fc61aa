"""An annotation changes what a checker believes, and not what the code does."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("retyped")

SHAPES = """\
class Shape:
    def draw(self):
        return 1
class Circle(Shape):
    def draw(self, fill=False):
        return fill
class Maker:
    kind = Shape
    def make(self){returns}:
        return {made}
class CircleMaker(Maker):
    kind = Circle
    def use(self):
        shape = self.make()
        return shape.draw(fill=True)
"""
PLAIN = SHAPES.format(returns="", made="self.kind()")
CALL = "def f():\n    return load('a', strict=True)\n"
LOAD = "from typing import Callable\ndef _load(name, strict=False):\n    return name, strict\n"
POINT = (
    "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x{}\ndef f():\n    return P(x=1)\n"
)
CASES = {
    "a return type that is a base class": Case(
        PLAIN, SHAPES.format(returns=" -> Shape", made="self.kind()")
    ),
    "the same, with a body that now makes one": Case(
        PLAIN.replace("make", "build"),
        SHAPES.format(returns=" -> Shape", made="Shape()").replace("make", "build"),
        ("unexpected-argument a.py:10 a.py:15",),
    ),
    "a variable's type that is too narrow": Case(
        f"{LOAD}class A:\n    load = staticmethod(_load)\n{CALL.replace('load', 'A.load')}",
        f"{LOAD}class A:\n    load: Callable[[str], object] = staticmethod(_load)\n"
        + CALL.replace("load", "A.load"),
    ),
    "a signature that also lost a parameter": Case(
        "def read(name, strict=False):\n    return name\nread('a', strict=True)\n",
        "def read(name: str) -> str:\n    return name\nread('a', strict=True)\n",
        ("unexpected-argument a.py:1 a.py:3",),
    ),
    "a field that lost its annotation": Case(
        POINT.format(": int = 0"), POINT.format(" = 0"), ("unexpected-argument a.py:4 a.py:6",)
    ),
    "stars that only a ParamSpec requires": Case(
        "",
        "from typing import Callable, ParamSpec\nP = ParamSpec('P')\n"
        "def call(f: Callable[P, int], *a: P.args, **k: P.kwargs):\n    return f(*a, **k)\n"
        "def relay(g: Callable[P, int], *rest):\n    return call(g, *rest)\n",
    ),
    "a private attribute that the stubs leave out": Case(
        "", "from http.cookiejar import CookieJar\ndef f(jar: CookieJar):\n    return jar._policy\n"
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("retyped"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_another_files_local_variable_is_not_blamed(project):
    use = "from make import make\n\n\ndef use():\n    shape = make()\n    return shape.draw(1)\n"
    make = "class A:\n    def draw(self, n): ...\nclass B:\n    def draw(self): ...\n"
    other = "def other():\n    shape = {}\n    return shape\n"
    base = {"use.py": use, "make.py": f"{make}def make() -> A:\n    return A()\n"}
    head = {"make.py": f"{make}def make() -> B:\n    return B()\n", "other.py": other.format(2)}

    report = project.change(base | {"other.py": other.format(1)}, head).review()

    assert [each.path for each in report.findings] == ["make.py"]
