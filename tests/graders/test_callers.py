"""Code that a change breaks without touching it, or that is written to expect a failure."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("callers")

BASE = "class Base:\n    def __init__(self): ...\n"
WIDER = BASE.replace("(self): ...", "(self, size): print(size)")
CHILD = "class Child(Base): ...\n"
FETCH = "async def fetch():\n    return {}\nasync def use():\n"
SIZED = "class Box:\n    def width(self) -> int:\n        return 1\n"
# pylint's functions go by bare name, and all cases share one review, so these names are unique.
SWAP = "def relocate({}):\n    print(source, target)\n"
SWAP_USER = "def shelve_away(source, target):\n    relocate(source, target)\n"
GUARDED = "try:\n    from .a import {}\nexcept ImportError:\n    {}\n"

CASES = {
    "a subclass in the same file": Case(
        BASE + CHILD + "Child()\n", WIDER + CHILD + "Child()\n", ("missing-argument a.py:2 a.py:4",)
    ),
    "a subclass of a subclass in other files": Case(
        {
            "a.py": BASE,
            "b.py": "from .a import Base\nclass Middle(Base): ...\n",
            "c.py": "from .b import Middle\nclass Leaf(Middle): ...\n",
            "d.py": "from . import c\nc.Leaf()\n",
        },
        WIDER,
        ("missing-argument a.py:2 d.py:2",),
    ),
    "a re-export under another name": Case(
        {
            "a.py": "def send(): ...\n",
            "api.py": "from .a import send as post\n",
            "c.py": "from .api import post\npost()\n",
        },
        "def send(body): ...\n",
        ("missing-argument a.py:1 c.py:2",),
    ),
    "a name dropped from __all__": Case(
        {
            "a.py": "up = down = 1\n__all__ = ['up', 'down']\n",
            "b.py": "from .a import *\nid(down)\n",
        },
        "up = down = 1\n__all__ = ['up']\n",
        ("undefined-name a.py:2 b.py:2",),
    ),
    "a new import that hides a name behind a star": Case(
        {
            "a.py": "LIMIT = 1\n",
            "b.py": "from time import time\nfrom .a import *\ntime()\n",
        },
        "import time\nLIMIT = time.time()\n",
        ("not-callable a.py:1 b.py:3",),
    ),
    "a removed import that another file took from here": Case(
        {"a.py": "from os import sep\nLIMIT = 1\n", "b.py": "from .a import sep\nid(sep)\n"},
        "LIMIT = 1\n",
        ("missing-import-name a.py:1 b.py:1",),
    ),
    "a package's own function, used without naming its file": Case(
        {"sub/__init__.py": "def ping(): ...\n", "sub/b.py": "from . import ping\nping()\n"},
        {"sub/__init__.py": "def ping(host): ...\n"},
        ("missing-argument sub/__init__.py:1 sub/b.py:2",),
    ),
    "a new __all__ that leaves a name out": Case(
        {"a.py": "def left(): ...\nright = 1\n", "b.py": "from .a import *\nleft()\n"},
        "def left(): ...\nright = 1\n__all__ = ['right']\n",
        ("undefined-name a.py:3 b.py:2",),
    ),
    "a function that becomes a coroutine": Case(
        {
            "a.py": "def lookup(a):\n    return {}\n",
            "b.py": "from .a import lookup\nprint(lookup(1)['a'])\nrow = lookup(2)\nrow.get('a')\n",
        },
        "async def lookup(a):\n    return {}\n",
        ("unawaited-result a.py:1 b.py:2 b.py:4",),
    ),
    "a method that becomes a property": Case(
        {
            "a.py": SIZED + "BOX = Box()\n",
            "b.py": "from .a import BOX\nBOX.width()\n",
        },
        SIZED.replace("    def", "    @property\n    def") + "BOX = Box()\n",
        ("not-callable a.py:2 b.py:2",),
    ),
    "swapped parameters": Case(
        SWAP.format("source, target") + SWAP_USER,
        SWAP.format("target, source") + SWAP_USER,
        ("swapped-arguments a.py:1 a.py:4",),
    ),
    "a renamed function among other edits": Case(
        {
            "a.py": "ONE = 1\ndef former(x):\n    return x\n",
            "b.py": "from . import a\na.former(1)\n",
        },
        "ONE = 2\nTWO = 2\nSIX = 6\nTEN = 10\ndef latter(x):\n    return x\n",
        ("missing-attribute a.py:5 b.py:2",),
    ),
    "a removed name behind an old guard": Case(
        {"a.py": "def speedup(): ...\n", "b.py": GUARDED.format("speedup", "speedup = None")},
        "def boost(): ...\n",
        ("missing-import-name a.py:1 b.py:2",),
    ),
    "a removed name behind a new guard": Case(
        "def legacy(): ...\n",
        {"a.py": "def modern(): ...\n", "b.py": GUARDED.format("legacy", "legacy = None")},
    ),
    "a handler that raises again": Case(
        "",
        {"a.py": "X = 1\n", "b.py": GUARDED.format("absent", "raise")},
        ("missing-import-name b.py:2",),
    ),
    "a coroutine that is tested, then awaited": Case(
        "", FETCH + "    r = fetch()\n    if r:\n        await r\n"
    ),
    "a coroutine behind an unknown decorator": Case(
        "", "import acme\n@acme.managed\n" + FETCH + "    async with fetch():\n        pass\n"
    ),
    "another type that cannot be subscripted": Case("", "def f(a: int):\n    return a[0]\n"),
}
for use in (
    "return r['a']",
    "return r.get('a')",
    "return 1 if r else 2",
    "return [*r]",
    "r[1] = 2",
):
    head = f"{FETCH}    r = fetch()\n    {use}\n"
    CASES[f"a forgotten await: {use}"] = Case("", head, ("unawaited-result a.py:5",))


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("callers"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments
