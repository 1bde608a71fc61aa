"""What tools report but is no fault, each beside a near miss that is one."""

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("false-alarms")

QUIET = {
    "a package that is not installed": "import acme.db\nfrom zeep import a\nacme.db.go(a.b(1))\n",
    "a name from a star import that is not installed": "from acme import *\nprint(widget)\n",
    "an attribute that such a package's class may set": (
        "import acme\nclass Parser(acme.Parser):\n    def feed(self):\n"
        "        print(self.state)\n        self.state = 1\n"
    ),
    "a re-export": {"__init__.py": "from json import loads\n"},
    "a re-export from a plain module": {
        "a.py": "from json import dumps\n",
        "b.py": "from .a import dumps\ndumps(1)\n",
    },
    "an import for its effect": {"a.py": "from . import signals\n", "signals.py": "X = 1\n"},
    "an import that probes": "try:\n    import lxml\nexcept ImportError:\n    print('slow')\n",
    "an imported fixture": {"test_a.py": "from acme import db\ndef test_it(db):\n    assert db\n"},
    "asserts and passwords in tests": {"tests/a.py": "password = 'k8Jd02mQz7'\nassert password\n"},
    "newer syntax": "type Pair[T] = tuple[T, T]\nprint(t'{Pair}')\n",
    "a name that is probed": "try:\n    text = unicode\nexcept NameError:\n    text = str\n",
    "a name for another version": (
        "import sys\nif sys.version_info >= (3,):\n    text = str\nelse:\n    text = unicode\n"
    ),
    "a list that is filled, then unpacked": {
        "a.py": "from .b import rows\ndef f(x):\n    row = [0]\n    row.append(x)\n"
        "    a, b = row\n    [c] = rows(x)\n    return a, b, c\n",
        "b.py": "def rows(x):\n    found = []\n    found.extend(x)\n    return found\n",
    },
    "a list that is shortened, then unpacked": "row = [1, 2, 3]\nrow.pop()\na, b = row\n",
    "a list that a function fills": "from b import fill\nrow = [1]\nfill(row)\na, b = row\n",
    "a test that runs its code, under a licence's address": {
        "test_a.py": "# http://example.com/licence\ndef test_it(made):\n    exec(made)\n"
    },
    "a test that runs the code it made": {
        "test_a.py": "def test_it(made):\n    exec(made.code, {})\n"
    },
    "a quoted annotation": "def f(image: 'height'):\n    return image\n",
    "a call that a test expects to fail": {
        "test_a.py": "import pytest\ndef f(): ...\nwith pytest.raises(TypeError):\n    f(1)\n"
    },
    "a subclass's constructor": (
        "class Key:\n    def __init__(self): ...\n"
        "    @classmethod\n    def load(cls, path):\n        return cls(path=path)\n"
    ),
    "a table of mixed values": "KINDS = {'size': 1, 'make': list}\nKINDS['make']()\n",
    "a module made by the build": "from ._version import VERSION\nprint(VERSION)\n",
    "a compiled module": {"a.py": "from . import fast\nfast.go()\n", "fast.pyx": "pass\n"},
    "a module that fills itself": {
        "a.py": "from .colours import RED\nprint(RED)\n",
        "colours.py": "globals().update(dict.fromkeys('RED BLUE'.split()))\n",
    },
    "a module that fills its locals": {
        "a.py": "from . import conf\nprint(conf.from_locals)\n",
        "conf.py": "import os\nlocals().update(os.environ)\n",
    },
    "a module that another file fills": {
        "a.py": "from . import options\nprint(options.from_loop)\n",
        "b.py": "from . import options\ndef load(key):\n    setattr(options, key, 1)\n",
        "options.py": "X = 1\n",
    },
    "a module's attribute that another file sets": {
        "a.py": "from . import state\nprint(state.from_boot)\n",
        "b.py": "from . import state\nstate.from_boot = 1\n",
        "state.py": "X = 1\n",
    },
    "an attribute added to a standard module": "import logging\nlogging.TRACE = 5\n",
    "attributes set in a loop": (
        "class Row:\n    def __init__(self, key):\n        setattr(self, key, 1)\n"
        "    def show(self):\n        return self.from_key\n"
    ),
    "attributes from a base's dictionary": (
        "class Bag:\n    def __init__(self, given):\n        self.__dict__.update(given)\n"
        "class Sack(Bag): ...\nprint(Sack({}).from_given)\n"
    ),
    "attributes set from outside": (
        "class Bare: ...\ndef f(key):\n    bare = Bare()\n    setattr(bare, key, 1)\n"
        "    return bare.from_outside\n"
    ),
    "attributes from a metaclass": (
        "class Meta(type): ...\nclass Model(metaclass=Meta): ...\nprint(Model.from_meta)\n"
    ),
    "attributes from a decorator": (
        "def fill(cls):\n    setattr(cls, cls.__name__, 1)\n    return cls\n"
        "@fill\nclass Model: ...\nprint(Model.from_decorator)\n"
    ),
    "a method newer than our Python": "from pathlib import Path\nPath().is_junction()\n",
    "a mixin's attribute": "class SizeMixin:\n    def size(self):\n        return self.rows\n",
    "a subclass's attribute": (
        "class Base:\n    def show(self):\n        return self.label\n"
        "class Tag(Base):\n    label = 'x'\n"
    ),
    "a name newer than our Python": "from itertools import batched\nbatched('ab', 1)\n",
    "a default that is only read": "def f(tags=[]):\n    return len(tags)\n",
    "a bare except that raises": "try:\n    print()\nexcept:\n    print()\n    raise\n",
    "a work queue": "todo = [1]\nfor n in todo:\n    if n < 3:\n        todo.append(n + 1)\n",
    "an empty generator": "def f():\n    return\n    yield\n",
    "a pipeline operator": "def wire(first, second):\n    first >> second\n",
    "a lookup that probes": "def f(d):\n    d['k']\n    return d\n",
    "a literal command": "import os\nos.system('clear')\n",
    "a quoted command": "import os, shlex\ndef f(p):\n    os.system(f'ls {shlex.quote(p)}')\n",
    "a deep copy by pickle": "import pickle\ndef f(x):\n    return pickle.loads(pickle.dumps(x))\n",
    "a literal eval": "print(eval('1 + 1'))\n",
    "a table name in a query": (
        "def f(db, table, key):\n    db.execute(f'SELECT * FROM {table} WHERE id = ?', [key])\n"
    ),
    "a label with a secret's name": (
        "TOKEN_TYPE = 'bearer'\nPASSWORD = 'password'\nSECRET = 'APP_SECRET_2'\n"
        "TOKEN_URL = 'https://id.invalid/oauth2'\n"
    ),
    "a checksum": "import hashlib\ndef etag(body):\n    return hashlib.md5(body)\n",
    "a parameter named like a tool": "def lint(a='#', pylint: bool = True):\n    return pylint\n",
    "gettext's underscore": {
        "a.py": "print(_('hi'))\n",
        "b.py": "import gettext\ngettext.install('a')\n",
    },
    "a name put among the builtins": "import builtins\nbuiltins.shout = print\nshout(1)\n",
    "a version that exec defines": {"setup.py": "exec(open('v.py').read())\nprint(__version__)\n"},
    "Sphinx's tags": {"conf.py": "print(tags.has('a'))\n"},
    "a standard import with an effect": "import readline\n",
    "another platform's attribute": (
        "import os\nfrom sys import platform\nif platform == 'aix':\n    os.aix_only()\n"
    ),
    "jitter": "import random\ndelay = random.random()\n",
}
REPORTED = {
    "a list that never grows": ("row = [1]\na, b = row\n", "unbalanced-unpacking a.py:2"),
    "a list that is too long, and grows": (
        "row = [1, 2, 3]\nrow.append(4)\na, b = row\n",
        "unbalanced-unpacking a.py:3",
    ),
    "a test that runs what it fetches": (
        {"test_a.py": "def test_it(web):\n    code = web.urlopen().read()\n    exec(code)\n"},
        "code-injection test_a.py:3",
    ),
    "a test that runs what it computes": (
        {"test_a.py": "def test_it(blob):\n    exec(bytes(b ^ 7 for b in blob))\n"},
        "code-injection test_a.py:2",
    ),
    "a list that is returned as it was written": (
        "def f():\n    return [1, 2, 3]\na, b = f()\n",
        "unbalanced-unpacking a.py:3",
    ),
    "a test that runs what it decodes": (
        {"test_a.py": "import base64\ndef test_it(blob):\n    exec(base64.b64decode(blob))\n"},
        "code-injection test_a.py:3",
    ),
    "a typo in a class that restores a pickle": (
        "class Job:\n    def __setstate__(self, state):\n        self.__dict__.update(state)\n"
        "    def show(self):\n        return self.nmae_of_job\n",
        "missing-attribute a.py:5",
    ),
    "a typo under a catch-all": (
        "try:\n    print(typo)\nexcept Exception:\n    print()\n",
        "undefined-name a.py:2",
    ),
    "a typo in a function defined under a guard": (
        "try:\n    def f():\n        return tpyo\nexcept NameError:\n    print()\n",
        "undefined-name a.py:3",
    ),
    "a typo under a user's platform": (
        "def f(user):\n    if user.platform == 'ios':\n        return nope\n",
        "undefined-name a.py:3",
    ),
    "a typo under a test of the platform": (
        "import sys\nif sys.platform == 'win32' or hasattr(sys, 'a'):\n    print(nope)\n",
        "undefined-name a.py:3",
    ),
    "a typo under a handler that raises": (
        "try:\n    print(nope)\nexcept NameError:\n    print()\n    raise\n",
        "undefined-name a.py:2",
    ),
    "a typo in a nested format": (
        "def f(x):\n    return f'{totl:{x}.2f}'\n",
        "undefined-name a.py:2",
    ),
    "a typo after exec": (
        {"setup.py": "exec('a = 1')\nprint(nope)\n"},
        "undefined-name setup.py:2",
    ),
    "tags outside Sphinx": ("print(tags)\n", "undefined-name a.py:1"),
    "a fault beside newer syntax": (
        "type Pair[T] = tuple[T, T]\ndef f(x):\n    return eval(x)\n",
        "code-injection a.py:3",
    ),
    "a misspelt function of ours": (
        {"a.py": "from . import b\nb.totl()\n", "b.py": "def total(): ...\n"},
        "missing-attribute a.py:2",
    ),
    "a name that another module of ours has": (
        {"a.py": "from .b import total\ntotal()\n", "b.py": "X = 1\n", "c.py": "total = sum\n"},
        "missing-import-name a.py:1",
    ),
    "a dataclass that lacks a field": (
        "import dataclasses\n@dataclasses.dataclass\nclass Item:\n    price: int\nItem()\n",
        "missing-argument a.py:5",
    ),
    "a wrong call under another name": (
        {"a.py": "from .b import total as t\nt(1)\n", "b.py": "def total(): ...\n"},
        "unexpected-argument a.py:2",
    ),
    "a misspelt standard function": ("import os\nos.getcwdd()\n", "missing-attribute a.py:2"),
    "a method that lists lack": ("def f():\n    [1].push(2)\n", "missing-attribute a.py:2"),
    "a default that is kept": (
        "class A:\n    def __init__(self, tags=[]):\n        self.tags = tags\n",
        "mutable-default a.py:2",
    ),
    "a missing return": ("def f(text):\n    text.split()[0]\n", "discarded-value a.py:2"),
    "a value beside a table name": (
        "def f(db, table, key):\n    db.execute('SELECT * FROM %s WHERE id = %s' % (table, key))\n",
        "sql-injection a.py:2",
    ),
    "a query built by adding": (
        "def f(db, name):\n    db.execute('SELECT * FROM users WHERE name = ' + name)\n",
        "sql-injection a.py:2",
    ),
    "a search term called query": (
        "def f(db, query):\n    db.execute(f\"SELECT * FROM t WHERE a LIKE '%{query}%'\")\n",
        "sql-injection a.py:2",
    ),
    "a half-quoted command": (
        "import os, shlex\ndef f(p, q):\n    os.system(f'cp {shlex.quote(p)} {q}')\n",
        "shell-injection a.py:3",
    ),
    "a password without digits": ("DB_PASSWORD = 'swordfish'\n", "hardcoded-secret a.py:1"),
    "a password as an argument": ("print(password='tr0ub4dor')\n", "hardcoded-secret a.py:1"),
}
CASES = {name: Case("", head) for name, head in QUIET.items()}
CASES |= {name: Case("", head, (comment,)) for name, (head, comment) in REPORTED.items()}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("alarms"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_comments_on(comments, name):
    assert comments[name] == CASES[name].comments


def test_a_namespace_package_is_not_hidden_by_a_module_of_its_own_name(project):
    base = {
        "src/acme/acme.py": "",
        "src/acme/shop/__init__.py": "",
        "src/acme/shop/cart.py": "A = 1\n",
    }
    head = "from acme.core import B\nfrom acme.shop.cart import A\nfrom acme.shop.kart import C\n"

    report = project.change(base, {"src/acme/shop/pay.py": f"{head}print(A, B, C)\n"}).review()

    assert [(each.family, each.line) for each in report.findings] == [("missing-module", 3)]
