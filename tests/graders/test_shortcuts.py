"""Work that is skipped for speed, and the near misses for which it must not be."""

import pytest

from nitless.change import outline
from nitless.change.scanning import scanned
from nitless.change.source import Source
from nitless.graders import bandit, pylint
from nitless.graders.bandit_signs import may_trip
from nitless.graders.catalog import full_catalog
from nitless.graders.touched import Touched
from nitless.sandbox import process
from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("shortcuts")

PAIR = "def pair():\n    return 1, 2\n"
UNPACK = "from .api import {0}\na, b, c = {0}()\n"
UNPACKED = ("unbalanced-unpacking use.py:2",)


def through_star(definition, name="pair"):
    base = {"a.py": definition, "b.py": "from .a import *\n", "api.py": "from .b import *\n"}
    return Case(base, {"use.py": UNPACK.format(name)}, UNPACKED)


# Only pylint sees these faults.
CASES = {
    "a definition behind two stars": through_star(PAIR),
    "an assignment behind a star": through_star(PAIR + "one, both = 1, pair\n", "both"),
    "a listed import behind a star": Case(
        {
            "a.py": PAIR,
            "b.py": "from .a import (\n    pair,  # two\n)\n",
            "api.py": "from .b import *\n",
        },
        {"use.py": UNPACK.format("pair")},
        UNPACKED,
    ),
    "stars in a circle": through_star("from .api import *\n" + PAIR),
    "a body that imports": Case(
        {"a.py": PAIR, "api.py": "def late():\n    from .a import pair\n    return pair()\n"},
        {"use.py": UNPACK.format("late")},
        UNPACKED,
    ),
    "an attribute that an unread method sets": Case(
        {"a.py": "class Bin:\n    def fill(self):\n        if self:\n            self.x = 1, 2\n"},
        {"use.py": "from .a import Bin\na, b, c = Bin().x\n"},
        UNPACKED,
    ),
    "a global that an unread function sets": Case(
        {"a.py": "def load():\n    global SPAN\n    SPAN = 1, 2\n"},
        {"use.py": "from .a import SPAN\na, b, c = SPAN\n"},
        UNPACKED,
    ),
    "code that is no longer in a string": Case(
        'def quoted():\n    """\n    return 1\n    print(2)\n    """\n',
        "def quoted():\n    return 1\n    print(2)\n",
        ("unreachable-code a.py:3",),
    ),
    "a statement that is only indented": Case(
        "def indented(a):\n    if a:\n        return 1\n    print(2)\n",
        "def indented(a):\n    if a:\n        return 1\n        print(2)\n",
        ("unreachable-code a.py:4",),
    ),
    "a user in a file whose only edit is a comment": Case(
        {"api.py": "def duo():\n    return 1, 2, 3\n", "use.py": UNPACK.format("duo")},
        {"api.py": "def duo():\n    return 1, 2\n", "use.py": UNPACK.format("duo") + "# Done.\n"},
        ("unbalanced-unpacking api.py:2 use.py:2",),
    ),
    "code after a call that exits": Case(
        "", "import sys\nsys.exit()\nprint(1)\n", ("unreachable-code a.py:3",)
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("shortcuts"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_an_edit_to_prose_starts_neither_slow_tool(project, monkeypatch):
    commands, run = [], process.run
    monkeypatch.setattr(process, "run", lambda *a, **k: commands.extend(a[0]) or run(*a, **k))
    text = 'def first(rows):\n    """{}"""\n    return rows[0]\n'
    project.change({"a.py": text.format("One.")}, {"a.py": text.format("Select one from rows.")})
    assert project.review().complete
    assert commands
    assert {pylint.GRADER.name, bandit.GRADER.name}.isdisjoint(commands)


def test_a_closure_has_no_users_elsewhere_but_a_local_class_may(project):
    text = "def make():\n    def inner({0}): ...\n    class Top:\n        def spin({0}): ...\n"
    change = project.change({"a.py": text.format("a")}, {"a.py": text.format("b")}).review().change
    assert Touched(change).names(lambda *_: True) == {"spin"}


def test_ty_is_not_given_files_that_share_only_an_import_or_a_name(project, monkeypatch):
    commands, run = [], process.run
    monkeypatch.setattr(process, "run", lambda *a, **k: commands.extend(a[0]) or run(*a, **k))
    base = {
        "shop.py": "A = 1\n",
        "script.py": "size = 1\n",
        "user.py": "import shop, sys\nsize = 1\n",
    }
    head = {"shop.py": "import sys\nA = 1\nprint(sys.argv)\n", "script.py": "size = 2\n"}
    assert project.change(base, head).review().complete
    assert "shop.py" in commands
    assert "user.py" not in commands


BANDIT_EXAMPLES = [
    (rule.removeprefix("bandit/"), family.before)
    for family in full_catalog().families
    for rule in family.seen_by[:1]
    if rule.startswith("bandit/")
]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        *BANDIT_EXAMPLES,
        ("B102", "exec(code)"),
        ("B301", "from pandas import read_pickle as read\nread(path)"),
        ("B303", "from Crypto.Hash import SHA\nSHA.new()"),
        ("B307", "\N{FULLWIDTH LATIN SMALL LETTER E}val(text)"),
        ("B323", "import ssl\nssl._create_unverified_context()"),
        ("B507", "client.set_missing_host_key_policy(AutoAddPolicy)"),
        ("B605", "from os import system as run\nrun(command)"),
        ("B608", '"""SELECT a FROM b WHERE c = """ + c + """;"""'),
        ("B608", 'query = ("select\\ta "\n    "from\\tb where " + c)'),
        ("B999", "unknown = 1"),
    ],
)
def test_bandit_is_given_what_may_trip_it(code, text):
    assert may_trip(Source(text.encode()), [code])


def test_bandit_is_spared_what_cannot():
    source = Source(b"import ast\nast.literal_eval(text)  # eval\nrows.update(a=set())\n")
    assert not may_trip(source, full_catalog().codes_for("bandit"))


PLAIN = [
    'if a:  # one\n    b = (1,\n  # two\n\n 2)\n  # three\nc = \'#(\' \\\n  + "\\""\n',
    "def f():\n    '''One.\n\nTwo ''' ; x = ''''a'''\n    if x: pass\nclass A: ...\n",
    "a = f'{b[\"c\"]:{d}} {{' + 'e\\\nf'\n   \n",
]
UNUSUAL = [
    "if a:\n\tb\n",
    "\fa = 1\n",
    "if a:\n    b\n  c\nd\n",
    "a = 1\nb = (\n",
    "a = 1)\nb = (2\n",
    "a = 'b\nc = 1\n",
    "a = '''b\nc = 1\n",
    'a = f"{b["#"]}"\n',
    "\\\na = 1\n",
]


@pytest.mark.parametrize("text", PLAIN + UNUSUAL)
def test_scanning_gives_the_outline_that_tokens_give(text, monkeypatch):
    def read():
        found = Source(text.encode()).outline
        statements = [(s.lines, s.text, s.start, len([*s.blocks()])) for s in found.statements]
        return statements, found.comments, found.code_ends

    assert (scanned(text) is None) == (text in UNUSUAL)
    quick = read()
    monkeypatch.setattr(outline, "scanned", lambda _: None)
    assert quick == read()
