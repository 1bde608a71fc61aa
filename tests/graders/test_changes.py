"""Our own rules, through a real review. In each case, `old -> new` marks the edit."""

import re
from textwrap import dedent

import pytest

from tests.graders.cases import Case, review_cases

pytestmark = pytest.mark.xdist_group("changes")
_EDIT = re.compile(r"\[\[(.*?) -> (.*?)\]\]", re.DOTALL)


def edit(code, *families):
    """A line that an edit leaves blank is removed."""
    code = dedent(code).lstrip("\n")
    base, head = (re.sub(r"(?m)^ *\n", "", _EDIT.sub(side, code)) for side in (r"\1", r"\2"))
    return Case(base, head, families)


def new(code, *families):
    return Case(None, dedent(code), families)


_REFUSAL = """
    def read(store, name):
        [[if "/" in name: raise ValueError(name) -> {}]]
        return store.read(name)
"""
_TWINS = """
    def fetch{}(store, key):
        row = store.get(key)
        if {}:
            row = store.reload(key)
        return row
"""
CASES = {
    "a refusal is removed": edit(_REFUSAL.format(""), "lost-guard"),
    "a refusal is rewritten": edit(_REFUSAL.format("if not name.isalnum(): raise KeyError(name)")),
    "a refusal becomes a call": edit(_REFUSAL.format("store.vet(name)")),
    "a refusal becomes a cleaning": edit(_REFUSAL.format("name = name.strip('/')")),
    "a refusal moves to the caller": edit(
        _REFUSAL.format("")
        + """
    def show(store, name):
        [[ -> if "/" in name: raise ValueError(name)]]
        return read(store, name)
    """
    ),
    "something is now supported": edit("""
        def read(store, name):
            [[if "/" in name: raise NotImplementedError -> ]]
            return store.read(name)
    """),
    "a refusal goes with its own variable": edit(
        """
        def extract(root, member):
            [[target = (root / member).resolve() -> ]]
            [[if not target.is_relative_to(root): return -> ]]
            root.write(member)
        """,
        "lost-guard",
    ),
    "a shortcut is removed": edit("""
        def show(rows):
            [[if not rows: return -> ]]
            for row in rows: print(row)
    """),
    "a validating helper is no longer called": edit(
        """
        def _no_newline(text):
            if "\\n" in text: raise ValueError(text)
        def send(out, header):
            [[_no_newline(header) -> ]]
            out.write(header)
        """,
        "lost-guard",
    ),
    "a test for None is removed": edit(
        """
        def name_of(users, key):
            user = users.get(key)
            [[if user is None: return "" -> ]]
            return user.name
        """,
        "lost-check",
    ),
    "the value can no longer be None": edit("""
        def name_of(users, key):
            user = [[users.get(key) -> users[key] ]]
            [[if user is None: return "" -> ]]
            return user.name
    """),
    "a needless test for None is removed": edit("""
        def name_of(user):
            return [[user and  -> ]]user.name
    """),
    "a bound is removed": edit(
        "def at(rows, i):\n    return rows[i][[ if i < len(rows) else 0 -> ]]", "lost-check"
    ),
    "a test for zero is removed": edit(
        "def mean(rows):\n    return sum(rows) / len(rows)[[ if rows else 0 -> ]]", "lost-check"
    ),
    "a bound becomes a handler": edit("""
        def at(rows, i):
            [[if i < len(rows): -> try:]]
                return rows[i]
            [[ -> except IndexError: return None]]
    """),
    "a dependency on the user is removed": edit(
        """
        from web import Depends, current_user
        def delete(order[[, user=Depends(current_user) -> ]]):
            order.delete(Depends, current_user)
        """,
        "lost-permission-check",
    ),
    "one gate replaces another": edit("""
        import auth
        [[@auth.login_required -> @auth.members_only]]
        def delete(order): order.delete()
    """),
    "an owner is no longer needed": edit(
        """
        def delete(user, order):
            [[if order.owner != user: return None -> ]]
            order.delete(user)
        """,
        "weakened-condition",
    ),
    "a refusal gets stricter": edit("""
        def delete(user, order):
            if order.is_paid[[ and not user.is_admin -> ]]:
                return user.complain()
            order.delete()
    """),
    "an ordinary condition is dropped": edit("""
        def ship(order):
            if order.is_paid[[ and order.is_packed -> ]]:
                order.ship()
    """),
    "a credential is no longer taken out": edit(
        """
        def redirect(headers, url):
            [[headers.pop("Authorization", None) -> ]]
            return url, headers
        """,
        "lost-safe-setting",
    ),
    "a setting is turned off": edit(
        "def env(jinja):\n    return jinja.make(autoescape=[[True -> False]])", "lost-safe-setting"
    ),
    "a setting becomes an option": edit(
        "def env(jinja):\n    return jinja.make(autoescape=[[True -> jinja.escapes]])"
    ),
    "line breaks are no longer taken out": edit(
        """
        def send(out, value):
            out.write(value[[.replace("\\r", "").replace("\\n", "") -> ]])
        """,
        "lost-escape",
    ),
    "an escape moves up": edit("""
        from html import escape
        def title(name):
            [[ -> safe = escape(name)]]
            return "<b>" + [[escape(name) -> safe]]
    """),
    "a whole match becomes a partial one": edit(
        "def ok(pattern, name):\n    return pattern.[[fullmatch -> match]](name)",
        "unsafe-replacement",
    ),
    "an anchored match replaces a whole one": edit(
        "import re\ndef ok(name):\n    return re.[[fullmatch('a+' -> match(r'a+\\Z']], name)"
    ),
    "a timeout is passed by position": edit("def get(q):\n    return q.get([[timeout= -> 1, ]]5)"),
    "a timeout moves to the client": edit("""
        def connect(http): return http.Client([[ -> timeout=5]])
        def rates(client): return client.get("/rates"[[, timeout=5 -> ]])
    """),
    "a transaction is removed": edit(
        """
        import db
        [[@db.transaction.atomic -> ]]
        def pay(order): db.save(order)
        """,
        "lost-lock",
    ),
    "a lock is retired": edit("""
        def add(self, amount):
            [[with self.lock:  -> ]]self.total += amount
    """),
    "a result is no longer awaited": edit(
        """
        async def name(db):
            row = [[await  -> ]]db.fetch()
            return row["name"]
        """,
        "lost-await",
    ),
    "one comment where ty sees it too": edit(
        """
        async def charge(): pass
        async def pay():
            [[await  -> ]]charge()
        """,
        "missing-await",
    ),
    "it is awaited later": edit("""
        async def name(db):
            row = [[await  -> ]]db.fetch()
            return [[row -> await row]]
    """),
    "it becomes a task": edit("""
        async def pay(bank, group):
            [[await bank.charge() -> group.create_task(bank.charge())]]
    """),
    "a file is no longer closed": edit(
        """
        def save(path):
            [[with open(path, "w") as file:  -> file = open(path, "w"); ]]file.write("a")
        """,
        "lost-cleanup",
    ),
    "a file is handed to the caller": edit("""
        def save(path):
            file = open(path, "w")
            [[file.close() -> return file]]
    """),
    "one of two exceptions is no longer caught": edit(
        """
        def size(path):
            try: return int(path.read_text())
            except [[(OSError, ValueError) -> OSError]]: return 0
        """,
        "lost-handler",
    ),
    "an alias is no longer caught": edit("""
        def size(path):
            try: return path.read_text()
            except [[(OSError, IOError, FileNotFoundError) -> OSError]]: return 0
    """),
    "a handler is narrowed": edit("""
        def size(text):
            try: return int(text)
            except [[Exception -> ValueError]]: return 0
    """),
    "a needless copy is removed": edit("""
        def names(rows):
            [[rows = list(rows) -> ]]
            return [row.name for row in rows]
    """),
    "a setting is no longer passed on": edit(
        "def send(self, url):\n    self.http.get(url[[, proxy=self.proxy -> ]])",
        "dropped-parameter",
    ),
    "a parameter goes altogether": edit(
        "def send(http, url[[, proxy -> ]]):\n    http.get(url[[, proxy=proxy -> ]])"
    ),
    "a parameter is deprecated": edit("""
        def send(http, url, proxy):
            [[ -> "`proxy` is deprecated."]]
            http.get(url[[, proxy=proxy -> ]])
    """),
    "a constructor ignores a new parameter": edit(
        """
        class Till:
            def __init__(self, total[[ -> , currency=None]]):
                self.total = total
        """,
        "dropped-parameter",
    ),
    "recursion forgets a new parameter": edit(
        """
        def show(node[[ -> , file=None]]):
            print(node[[ -> , file=file]])
            for child in node: show(child)
        """,
        "dropped-parameter",
    ),
    "a function stops returning anything": edit("def save(row):\n    [[return  -> ]]row.save()"),
    "a list is tested for truth": edit("""
        def tags(given: list[int] | None):
            return [[[] if given is None else given -> given or [] ]]
    """),
    "a twin in a file of the same name": Case(
        dict.fromkeys(("rows.py", "aio/rows.py"), _TWINS.format("", "row.age > 9")),
        {"rows.py": _TWINS.format("", "row.age >= 9")},
        ("twin-left-behind",),
    ),
    "a twin's variable is renamed": edit(
        _TWINS.format("", "row.[[age -> years]] > 9") + _TWINS.format("2", "row.age > 9")
    ),
    "both twins are mended": edit(
        _TWINS.format("", "row.age [[> -> >=]] 9") + _TWINS.format("2", "row.age [[> -> >=]] 9")
    ),
    "a swap": new("def f(a, b, g):\n    g(a, b, a)\n    g(b, a, a)\n"),
    "a chain": new("def f(x0, g):\n    x1 = g(x0, x0)\n    x2 = g(x1, x0)\n    return x2\n"),
    "the length as an index": new("def f(a):\n    return a[len(a)]\n", "index-past-end"),
    "a range that is one too long": new(
        "def f(a):\n    n = len(a)\n    for i in range(n + 1): print(a[i])\n", "index-past-end"
    ),
    "a range down from the length": new(
        "def f(a):\n    for i in range(len(a), 0, -1): print(a[i])\n", "index-past-end"
    ),
    "a loop up to the length": new(
        "def f(a, i):\n    while i <= len(a):\n        print(a[i])\n        i += 1\n",
        "index-past-end",
    ),
    "a random index": new(
        "import random\ndef f(a):\n    return a[random.randint(0, len(a))]\n", "index-past-end"
    ),
    "past a literal": new("def f():\n    a = [1, 2]\n    return a[2]\n", "index-past-end"),
    "a guarded look ahead": new("""
        def f(a):
            for i in range(len(a)):
                if i + 1 < len(a): print(a[i + 1])
    """),
    "a look back": new("def f(a):\n    for i in range(1, len(a) + 1): print(a[i - 1])\n"),
    "numbering a dictionary": new("def f(ids, x):\n    ids[len(ids)] = x\n"),
    "a table one longer": new("""
        def f(a):
            best = [0] * (len(a) + 1)
            for i in range(len(a) + 1): best[i] = i
    """),
    "a float midpoint": new(
        "def f(a):\n    mid = (0 + len(a)) / 2\n    return a[mid]\n", "float-index"
    ),
    "a float range": new("def f(n):\n    return range(n / 2)\n", "float-index"),
    "a rounded midpoint": new("def f(a):\n    return a[int(len(a) / 2)]\n"),
    "a path or a float as a key": new("def f(d, p):\n    return d[p / 'x'], d[p / 2]\n"),
    "a reversed minus": new("def f(n):\n    n =- 1\n    return n\n", "reversed-operator"),
    "negative numbers": new("def f():\n    a=-1\n    b = -1\n    c = +1\n    return a, b, c\n"),
    "unequal to either": new("def f(s):\n    assert s != 'a' or s != 'b'\n", "constant-condition"),
    "a length that is not negative": new(
        "def f(a):\n    return 1 if len(a) >= 0 else 2\n", "constant-condition"
    ),
    "a repeated branch": new(
        "def f(s):\n    if s == 1: return 1\n    elif s == 1: return 2\n", "constant-condition"
    ),
    "sound conditions": new("""
        def f(s, t):
            if s != 'a' or t != 'b' or (s == 1 and t == 2): return s == t or "no"
            elif t.next(): return 1
            elif t.next(): return 2
    """),
    "the length of a map": new(
        "def f(a):\n    b = map(str, a)\n    return len(b)\n", "spent-iterator"
    ),
    "an iterator read in either branch, or in parts": new("""
        def f(a, c):
            b = map(str, a)
            for head in b:
                if head: break
            if c: return sum(b)
            else: return list(b)
    """),
    "deleting from a view": new(
        "def f(d):\n    for k, v in d.items():\n        if v:\n            del d[k]\n",
        "changed-while-iterating",
    ),
    "deleting from a view, and leaving": new("""
        def f(d):
            for k, v in d.items():
                if v:
                    del d[k]
                    break
    """),
    "a descriptor that is tracked": new("""
        import os
        def f(fd, work):
            try:
                os.close(fd)
                fd = None
                work()
            finally:
                if fd is not None: os.close(fd)
    """),
    "a script is made executable": new(
        "import os\ndef f(p):\n    open(p, 'w').close()\n    os.chmod(p, 0o755)\n"
    ),
    "an old slip in an edited function": edit("""
        def f(a):
            [[ -> print(a)]]
            return a[len(a)]
    """),
    "a test loses a guard": Case(
        *({"test_a.py": side} for side in edit(_REFUSAL.format(""))[:2]),
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("changes"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_case(comments, name):
    assert tuple(comment.split()[0] for comment in comments[name]) == CASES[name].comments
