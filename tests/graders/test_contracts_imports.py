"""Imports that may not run, that fail in a circle, or that the oldest Python lacks."""

import json
import subprocess
import sys

import pytest
from ty import find_ty_bin

from nitless.graders.catalog import full_catalog
from nitless.graders.contracts.newer import ADDED_IN
from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("contract-imports")

IMPORT, DUMP = "import json\n", "def dump(x):\n    return json.dumps(x)\n"
FOR_TYPES = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import json\n"
TRIED = "try:\n    import json\nexcept ImportError:\n    {}\n"
ANNOTATED = "def dump(x: json.JSONEncoder): ...\n"
FUTURE = "from __future__ import annotations\n"
NEEDED = "conditional-import a.py:{} a.py:{}"

CART, TOTAL = "class Cart: ...\n", "def total(*carts):\n    return Cart\n"
PRICES, USE = f"from .cart import Cart\n{TOTAL}", "def cost():\n    return total()\n"
CIRCLE = ("circular-import cart.py:1 prices.py:1",)
EXAMPLE = full_catalog().find("circular-import")


def cart(head, prices=PRICES, comments=()):
    return Case({"cart.py": CART, "prices.py": prices}, {"cart.py": head}, comments)


def on(minor, head, *comments, base=""):
    project = {"pyproject.toml": f'[project]\nrequires-python = ">=3.{minor}"\n'}
    return Case(project | {"a.py": base}, head, comments)


CASES = {
    "for types, but called": Case(IMPORT + DUMP, FOR_TYPES + DUMP, (NEEDED.format(3, 5),)),
    "for types, in an annotation that runs": Case(
        IMPORT + ANNOTATED, FOR_TYPES + ANNOTATED, (NEEDED.format(3, 4),)
    ),
    "for types, in a lazy annotation": Case(IMPORT + ANNOTATED, FUTURE + FOR_TYPES + ANNOTATED),
    "for types, on a Python with lazy annotations": on(
        14, FOR_TYPES + ANNOTATED, base=IMPORT + ANNOTATED
    ),
    "for types, and newly called": Case(
        FUTURE + FOR_TYPES + ANNOTATED, FUTURE + FOR_TYPES + DUMP, ("conditional-import a.py:6",)
    ),
    "for types, and imported where it is called": Case(
        IMPORT + DUMP,
        FUTURE + FOR_TYPES + DUMP.replace("x):\n", "x: json.JSONEncoder):\n    import json\n"),
    ),
    "for types, but taken by another file": Case(
        {"a.py": IMPORT + ANNOTATED, "b.py": "from .a import json\njson.dumps(1)\n"},
        FUTURE + FOR_TYPES + ANNOTATED,
        ("conditional-import a.py:4 b.py:1",),
    ),
    "tried, and never asked about": Case(
        IMPORT + DUMP, TRIED.format("json = None") + DUMP, (NEEDED.format(2, 6),)
    ),
    "tried, with a fallback": Case(IMPORT + DUMP, TRIED.format("import acme as json") + DUMP),
    "tried, with a better error": Case(
        IMPORT + DUMP, TRIED.format("raise SystemExit from None") + DUMP
    ),
    "tried, and asked about": Case(
        IMPORT + DUMP, TRIED.format("json = None") + DUMP + "def check():\n    assert json\n"
    ),
    "under a condition": Case(
        IMPORT + DUMP, f"import os\nif os.getenv('A'):\n    {IMPORT}{DUMP}", (NEEDED.format(3, 5),)
    ),
    "moved into another function": Case(
        IMPORT + DUMP,
        f"def load():\n    {IMPORT}    return json\n{DUMP}",
        ("undefined-name a.py:2 a.py:5",),
    ),
    "a circle of names": cart(f"from .prices import total\n{CART}{USE}", comments=CIRCLE),
    "the documented circle": cart(
        EXAMPLE.before, comments=("circular-import cart.py:2 prices.py:1",)
    ),
    "the documented way out": cart(EXAMPLE.after),
    "a circle of three": Case(
        {"cart.py": CART, "prices.py": "from .tax import total\n", "tax.py": PRICES},
        {"cart.py": f"from {{pkg}}.prices import total\n{CART}{USE}"},
        ("circular-import cart.py:1 prices.py:1 tax.py:1",),
    ),
    "a circle made from both ends": Case(
        "", {"cart.py": f"from .prices import total\n{CART}{USE}", "prices.py": PRICES}, CIRCLE
    ),
    "a circle of modules": cart(
        f"from . import prices\n{CART}def cost():\n    return prices\n",
        "from . import cart\ndef total():\n    return cart.Cart\n",
    ),
    "a circle of modules and a base class": cart(
        f"from . import prices\n{CART}def cost():\n    return prices\n",
        "from . import cart\nclass Big(cart.Cart): ...\n",
        ("circular-import cart.py:1 prices.py:1 prices.py:2",),
    ),
    "a circle that is handled": cart(
        f"from .prices import total\n{CART}{USE}",
        TRIED.replace("import json", "from .cart import Cart").format("Cart = None") + TOTAL,
    ),
    "a circle that the package enters safely": Case(
        {
            "__init__.py": "try:\n    from . import prices\nfinally:\n    pass\n",
            "cart.py": CART,
            "prices.py": "total = print\nfrom .cart import Cart\nprint(Cart)\n",
        },
        {"cart.py": f"from .prices import total\n{CART}{USE}"},
    ),
    "an import that only leads to an old circle": Case(
        {"cart.py": f"from .prices import total\n{CART}{USE}", "prices.py": PRICES},
        "from .cart import Cart\nCart()\n",
    ),
    "an import below the name": cart(f"{CART}from .prices import total\n{USE}"),
    "a circle in a docstring": cart(
        f"from .prices import total\n{CART}{USE}", '"""\nfrom .cart import Cart\n"""\ntotal = sum\n'
    ),
    "a newer type": on(
        8, "def f(a: list[int]): ...\nB = int | None\n", "too-new-annotation a.py:1 a.py:2"
    ),
    "a newer union of classes": on(
        9, "import a\ndef f(x: a.B | a.C): ...\n", "too-new-annotation a.py:2"
    ),
    "types that never run": on(8, "def f():\n    a: list[int] | None = []\n    return a\n"),
    "lazy annotations": on(8, FUTURE + "def f(a: list[int] | None): ...\n"),
    "flags and indexes": on(8, "def f(a, list):\n    return a | 1, list[0]\n"),
    "a newer name that was there": on(
        9, "import tomllib\nprint(tomllib, 2)\n", base="import tomllib\nprint(tomllib)\n"
    ),
    "no declared version": Case("", "import tomllib\nprint(tomllib)\n"),
}
for code, minor in {
    "import tomllib; print(tomllib)": 11,
    "from datetime import UTC; print(UTC)": 11,
    "import itertools as it; it.pairwise('ab')": 10,
    "print(zip('a', 'b', strict=True))": 10,
    "input().removeprefix('a')": 9,
    "from pathlib import Path; Path().walk()": 12,
}.items():
    CASES[f"too new: {code}"] = on(minor - 1, f"{code}\n", "too-new-library a.py:1")
    CASES[f"old enough: {code}"] = on(minor, f"{code}\n")
for name, code in {
    "a version test": "import math, sys\nif sys.version_info >= (3, 11):\n    math.cbrt(8)\n",
    "an early return": (
        "import math, sys\ndef f():\n    if sys.version_info < (3, 11):\n        return 2\n"
        "    return math.cbrt(8)\n"
    ),
    "a fallback": TRIED.replace("json", "tomllib").format("tomllib = None"),
    "type checking": FOR_TYPES.replace("import json", "from typing import Self") + "A: 'Self'\n",
    "a backport": "from typing_extensions import Self\nprint(Self)\n",
    "a method of our own": "class A:\n    def add_note(self): ...\ndef f(a):\n    a.add_note()\n",
}.items():
    CASES[f"too new but for {name}"] = on(9, code)


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("imports"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def use_of(feature):
    """One line that fails to check where the feature is lacking."""
    module, _, last = feature.rpartition(".")
    if not module:
        return f"import {feature}"
    if last in ("walk", "from_uri"):
        return f"import pathlib; {feature}"
    return f"from {module} import {last}"


@pytest.mark.parametrize("minor", range(11, 15))
def test_the_table_agrees_with_typeshed(tmp_path, minor):
    """Typeshed no longer tells older versions apart, nor keywords of overloaded functions."""
    features = [
        f for f, added in ADDED_IN.items() if "*" not in f and "(" not in f and added <= minor
    ]
    (tmp_path / "uses.py").write_text("".join(f"{use_of(each)}\n" for each in features))

    def lacking(version):
        options = [
            f"--python-version=3.{version}",
            f"--python={sys.prefix}",
            "--output-format=gitlab",
        ]
        done = subprocess.run(
            [find_ty_bin(), "check", *options], cwd=tmp_path, capture_output=True, check=False
        )
        errors = (each for each in json.loads(done.stdout) if each["severity"] == "major")
        return {features[each["location"]["positions"]["begin"]["line"] - 1] for each in errors}

    assert lacking(minor) == set()
    assert lacking(minor - 1) == {each for each in features if ADDED_IN[each] == minor}
