"""A definition changes and its users do not, each beside near misses."""

from functools import partial

import pytest

from tests.graders.cases import review_cases
from tests.graders.contract_cases import add_case

pytestmark = pytest.mark.xdist_group("contracts")

CASES = {}
case = partial(add_case, CASES)


def calling(*lines):
    """They begin at line 3."""
    return "from .a import fetchQ\ndef use(x, y):\n" + "".join(f"    {each}\n" for each in lines)


FETCH = "def fetchQ(a, b=1):\n    return [a, b]\n"
STORE = "class OrderStore:\n    def loadQ(self, key):\n        return [key]\n"
GIVEN = "def use({0}):\n    return {0}.loadQ(1)\n"
RENAME, WIDEN = ("loadQ", "readQ"), ("self, key", "self, key, mode")

GONE = "missing-attribute a.py:2 b.py:{}"
case(
    "a method of an object named after its class",
    STORE,
    RENAME,
    GIVEN.format("store"),
    GONE.format(2),
)
case("a method of any other object", STORE, RENAME, GIVEN.format("image"))
case(
    "a method that another class has too",
    STORE + "class Cache:\n    def loadQ(self, name): ...\n",
    ("loadQ(self, key", "readQ(self, key"),
    GIVEN.format("store"),
)
case("a method of a package's object", STORE, RENAME, "from acme import store\nstore.loadQ(1)\n")
case(
    "a method of what a factory makes",
    STORE + "def makeQ():\n    return OrderStore()\n",
    RENAME,
    "from .a import makeQ\nmakeQ().loadQ(1)\n",
    GONE.format(2),
)
case(
    "users that ty sees and users that it does not",
    STORE,
    RENAME,
    GIVEN.format("store") + "from .a import OrderStore\nOrderStore().loadQ(1)\n",
    GONE.format("2 b.py:4"),
)
case(
    "a method that is asked for first",
    STORE,
    RENAME,
    "def use(store):\n    if hasattr(store, 'loadQ'):\n        store.loadQ(1)\n",
)
VIEW = (
    "import acme\nclass View(acme.Base):\n    def __init__(self):\n        self.sizeQ = 1\n"
    "        self.n = 2\n    def show(self):\n        return self.sizeQ\n"
)
case(
    "a field renamed under an unknown base",
    VIEW,
    ("sizeQ =", "lengthQ ="),
    "",
    "missing-attribute a.py:4 a.py:7",
)
case("a field left to an unknown base", VIEW, ("        self.sizeQ = 1\n", ""))

case("a new parameter", STORE, WIDEN, GIVEN.format("order_store"), "missing-argument a.py:2 b.py:2")
case(
    "a new parameter in a base and its heir",
    STORE + STORE.replace("OrderStore", "Disk(OrderStore)"),
    WIDEN,
    GIVEN.format("store"),
    "missing-argument a.py:2 b.py:2",
)
case("a new default", STORE, ("self, key", "self, key, mode=1"), GIVEN.format("store"))
case("a call that never fitted", STORE, WIDEN, "def use(store):\n    store.loadQ()\n")
case(
    "a renamed keyword",
    STORE,
    ("key", "name"),
    "def use(store):\n    store.loadQ(key=1)\n",
    "unexpected-argument a.py:2 b.py:2",
)
INSERT, SHIFTED = ("a, b=1", "a, c=0, b=1"), "wrong-parameter a.py:1 b.py:3"
case("an inserted parameter", FETCH, INSERT, calling("fetchQ(x, y)"), SHIFTED)
case("swapped parameters", FETCH, ("a, b=1", "b, a=1"), calling("fetchQ(x, y)"), SHIFTED)
case(
    "a parameter and its argument's line deleted",
    "def fetchQ(\n    a,\n    b=1,\n):\n    print(b)\nfetchQ(\n    a,\n    2,\n)\na = 1\n",
    ("    a,\n", ""),
)
case("a call by keyword", FETCH, INSERT, calling("fetchQ(x, b=y)"))
case("a renamed parameter", FETCH, ("b", "c"), calling("fetchQ(x, y)"))
case("an argument named for its new place", FETCH, INSERT, calling("fetchQ(x, y.c)"))
case(
    "a decorator that may reorder",
    "import acme\n@acme.task\n" + FETCH,
    INSERT,
    calling("fetchQ(x, y)"),
)
case(
    "a decorator that wraps",
    "import acme\n@acme.retry\n" + FETCH,
    INSERT,
    calling("fetchQ(x, y)"),
    "wrong-parameter a.py:3 b.py:3",
)
case("a namesake", FETCH, INSERT, "from acme import fetchQ\nfetchQ(1, 2)\n")
case("a shadowed name", FETCH, INSERT, calling("return [fetchQ(x, y) for fetchQ in x], fetchQ"))
for how in (
    "from {pkg}.a import fetchQ as f\nf(1, 2)",
    "import {pkg}.a\n{pkg}.a.fetchQ(1, 2)",
    "from .a import *\nfetchQ(1, 2)",
):
    case(f"imported by {how}", FETCH, INSERT, f"{how}\n", "wrong-parameter a.py:1 b.py:2")
case(
    "reordered fields",
    "from dataclasses import dataclass\n@dataclass\nclass SpotQ:\n    x: int\n    y: int\n",
    ("x: int\n    y", "y: int\n    x"),
    "from .a import SpotQ\nSpotQ(1, 2)\n",
    "wrong-parameter a.py:4 b.py:2",
)
case(
    "a constructor, and a subclass's call to it",
    "class BoxQ:\n    def __init__(self, a, b=1):\n        print(locals())\n",
    INSERT,
    "from .a import BoxQ\nclass Tin(BoxQ):\n    def __init__(self):\n"
    "        super().__init__(1, 2)\n",
    "wrong-parameter a.py:2 b.py:4",
)

ASYNC = ("def", "async def")
for use in ("return fetchQ(x)", "print(fetchQ(x))", "return fetchQ(x) == y", "return fetchQ(x)[0]"):
    case(f"now async: {use}", FETCH, ASYNC, calling(use), "unawaited-result a.py:1 b.py:3")
case("now async, and scheduled", FETCH, ASYNC, calling("y.create_task(fetchQ(x))"))
case(
    "now async, and dropped",
    STORE,
    ASYNC,
    "def use(store):\n    store.loadQ(1)\n",
    "missing-await a.py:2 b.py:2",
)
AWAITING = "from .a import fetchQ\nasync def use():\n    await fetchQ(1)\n"
case("no longer async", f"async {FETCH}", ASYNC[::-1], AWAITING, "needless-await a.py:1 b.py:3")
case(
    "a coroutine handed on",
    "async def fetchQ(a):\n    return await a.get()\n",
    ("async def fetchQ(a):\n    return await", "def fetchQ(a):\n    return"),
    AWAITING,
)
YIELD, MISUSED = ("return [a, b]", "yield a"), "generator-mismatch a.py:2 b.py:{}"
for use in ("fetchQ(x)", "return len(fetchQ(x))", "return fetchQ(x)[0]", "assert fetchQ(x)"):
    case(f"now a generator: {use}", FETCH, YIELD, calling(use), MISUSED.format(3))
case(
    "a generator read twice",
    FETCH,
    YIELD,
    calling("r = fetchQ(x)", "y(sum(r))", "y(max(r))"),
    MISUSED.format(5),
)
case("a generator read once", FETCH, YIELD, calling("for each in fetchQ(x):", "    y(each)"))
STREAM = FETCH.replace(*YIELD)
case("no longer a generator", STREAM, YIELD[::-1], calling("next(fetchQ(x))"), MISUSED.format(3))
case("still an iterator", STREAM, ("yield a", "return iter(a)"), calling("next(fetchQ(x))"))
case(
    "now an async generator",
    STREAM,
    ASYNC,
    calling("y(list(fetchQ(x)))"),
    "generator-mismatch a.py:1 b.py:3",
)
WIDTH, PROPERTY = "class Box:\n    def widthQ(self):\n        return 1\n", "    @property\n    def"
case(
    "now a property",
    WIDTH,
    ("    def", PROPERTY),
    "def use(box):\n    print('é', box.widthQ())\n",
    "not-callable a.py:2 b.py:2",
)
case(
    "no longer a property",
    WIDTH.replace("    def", PROPERTY),
    (PROPERTY, "    def"),
    "def use(box):\n    return box.widthQ + 1\n",
    "uncalled-method a.py:2 b.py:2",
)

NONE, UNCHECKED = (
    ("    return", "    if not a:\n        return None\n    return"),
    "unchecked-none a.py:{} b.py:{}",
)
case("None, indexed", FETCH, NONE, calling("return fetchQ(x)[0]"), UNCHECKED.format(3, 3))
case(
    "None, kept and looped over",
    FETCH,
    NONE,
    calling("r = fetchQ(x)", "y(*r)"),
    UNCHECKED.format(3, 4),
)
case(
    "None at the end",
    FETCH,
    ("    return", "    if a:\n        return"),
    calling("fetchQ(x).pop()"),
    UNCHECKED.format(2, 3),
)
for name, lines in {
    "tested": ("r = fetchQ(x)", "if r is None:", "    return 0", "return r[0]"),
    "tested in passing": ("r = fetchQ(x)", "return r[0] if r else 0"),
    "replaced": ("r = fetchQ(x)", "r = r or y", "return r[0]"),
    "handled": ("try:", "    return fetchQ(x)[0]", "except TypeError:", "    return y"),
    "handed on": ("return fetchQ(x)",),
}.items():
    case(f"None, {name}", FETCH, NONE, calling(*lines))
INDEXING = calling("return fetchQ(x)[0]")
case("None before too", FETCH.replace("[a, b]", "a.get(b)"), NONE, INDEXING)
case(
    "None only on request",
    FETCH,
    ("1):\n", "1, lax=False):\n    if lax:\n        return None\n"),
    INDEXING,
)
case(
    "an end that exits",
    FETCH,
    ("    return [a, b]", "    if a:\n        return [a]\n    b.abort()"),
    INDEXING,
)
case(
    "no result at all",
    FETCH,
    ("return [a, b]", "print(a, b)"),
    INDEXING,
    "result-of-nothing a.py:2 b.py:3",
)

PAIR, UNPACKING = "def fetchQ(a, b=1):\n    return a, b\n", calling("p, r = fetchQ(x)", "y(p, r)")
LONGER = ("return a, b", "return a, b, 0")
case("a longer tuple", PAIR, LONGER, UNPACKING, "unbalanced-unpacking a.py:2 b.py:3")
case(
    "a longer tuple after another edit",
    PAIR,
    ("    return a, b", "    print(a)\n    return a, b, 0"),
    UNPACKING,
    "unbalanced-unpacking a.py:3 b.py:3",
)
case("a longer tuple and a star", PAIR, LONGER, calling("p, *r = fetchQ(x)", "y(p, r)"))
case(
    "a longer yielded tuple",
    PAIR.replace("return", "yield"),
    ("yield a, b", "yield a, b, 0"),
    calling("for p, r in fetchQ(x):", "    y(p, r)"),
    "unbalanced-unpacking a.py:2 b.py:3",
)
TURNED = ("return a, b", "return b, a")
case("a reordered tuple", PAIR, TURNED, UNPACKING, "reordered-result a.py:2 b.py:3")
case("a tuple put right", PAIR, TURNED, calling("b, a = fetchQ(x)", "y(a, b)"))

DICT, KEY = (
    "def fetchQ(a):\n    r = {'id': a}\n    r['sum'] = 1\n    return r\n",
    ("'sum'", "'total'"),
)
for use in ("fetchQ(x)['sum']", "fetchQ(x).get('sum')"):
    case(f"a renamed key: {use}", DICT, KEY, calling(f"return {use}"), "removed-key a.py:3 b.py:3")
case(
    "a deleted key",
    DICT,
    ("    r['sum'] = 1\n", ""),
    calling("y(fetchQ(x)['sum'])"),
    "removed-key a.py:3 b.py:3",
)
case("another key", DICT, KEY, calling("return fetchQ(x)['id']"))
case("keys from elsewhere", DICT, ("r['sum'] = 1", "r.update(a)"), calling("y(fetchQ(x)['sum'])"))
case("a key asked for", DICT, KEY, calling("r = fetchQ(x)", "if 'sum' in r:", "    y(r['sum'])"))
case("a key set by the caller", DICT, KEY, calling("r = fetchQ(x)", "r['sum'] = 2", "y(r['sum'])"))


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("contracts"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments
