"""The same faults in other spellings, beside other edits, and in odd files."""

import pytest

from tests.graders.cases import Case, review_cases
from tests.graders.test_changes import edit, new
from tests.project import Project, spots

pytestmark = pytest.mark.xdist_group("changes-variants")

_LOCKED = """
    class Till:
        def __init__(self, lock): self.lock, self.sales = lock, []
        def sell(self, amount):
"""
_BOOKED = """
    def book(db, row):
        row.count = {}
        {}db.add(row)
"""
_MATCHED = """
    import re
    KEY = re.compile("{}")
    def is_key(text):
        return KEY.[[fullmatch -> match]](text)
"""
_JOB_DIR = """
    from pathlib import *
    def folder(settings):
        path: {} = settings["folder"]
        [[if not path: return None -> ]]
        return {}(path)
"""
_ORDERED = """
    import pydantic
    from pydantic import *
    class Order(pydantic.BaseModel):
        count: {}
    def place(order: Order, shop):
        [[if order.count < 1: raise ValueError(order) -> ]]
        return shop.place(order)
"""
_HANDLED = """
    def tell(wake, log):
        [[try:  -> ]]wake()
        [[except OSError: log("Nobody could be {}.") -> ]]
"""
_MOVED = edit(_HANDLED.format("woken"))
_TWIN = """
    {0}def {1}look_up(store, name):
        key = name.strip(){3}
        row = {2}store.{1}get(key)
        print(key)
        return row
"""
_GUARDED = """
    def first_sale(sales):
        [[if not sales: return None -> ]]
        return {}
"""
_VIEW = """
    def refund(app, user):
        [[{}]]
        return app.refund(user)
"""
_DENIES = "if 'user' not in app.session: app.abort(401)"
_PERMISSION = "lost-permission-check"
CASES = {
    "a view no longer turns strangers away": edit(_VIEW.format(f"{_DENIES} -> "), _PERMISSION),
    "its refusal loses its return": edit(
        _VIEW.format("if not user: return 'No', 403 -> if not user: print('No', 403)"), _PERMISSION
    ),
    "its gate is reworded": edit(
        _VIEW.format("if not user.is_admin: app.abort(403) -> if user['r'] != 1: app.abort(403)")
    ),
    "its gate moves to a hook": edit("""
        import app
        [[ -> @app.before_request]]
        [[ -> def gate(): return app.user or app.abort(401)]]
        [[@app.login_required -> ]]
        def refund(order): order.refund()
    """),
    "a refusal is reached another way": edit("""
        def find(rows, sku):
            [[if not rows: raise KeyError(sku) -> for row in rows: return row]]
            [[return list(rows) -> raise KeyError(sku)]]
    """),
    "a type check gives way to its annotation": edit("""
        def close(reason: int):
            [[if not isinstance(reason, int): raise TypeError(reason) -> ]]
            return reason
    """),
    "one of two gates is removed": edit(
        "import auth\n@auth.login_required\n[[@auth.admin_required -> ]]\ndef purge(): pass",
        _PERMISSION,
    ),
    "a gate that another includes is removed": edit(
        "import auth\n[[@auth.login_required -> ]]\n@auth.staff_required\ndef audit(): pass"
    ),
    "a route loses a dependency": edit(
        """
        import web
        @web.router.delete("/users"[[, dependencies=[web.Depends(web.require_admin)] -> ]])
        def remove_users(): pass
        """,
        _PERMISSION,
    ),
    "a view loses its mixin": edit(
        "import web\nclass Orders([[web.PermissionRequiredMixin,  -> ]]web.View): pass", _PERMISSION
    ),
    "a view is opened to anyone": edit(
        "import web\nclass Orders:\n    permission_classes = (web.[[IsAdminUser -> AllowAny]],)",
        _PERMISSION,
    ),
    "a view gets another permission": edit(
        "import web\nclass Orders:\n    permission_classes = (web.[[IsMember -> IsOwner]],)"
    ),
    "a decorator becomes a mixin": edit("""
        import web
        class Orders([[ -> web.LoginRequiredMixin, ]]web.View):
            [[@web.method_decorator(web.login_required) -> ]]
            def list_orders(self): pass
    """),
    "a mixin becomes a decorator": edit("""
        import web
        class Orders([[web.StaffRequiredMixin,  -> ]]web.View):
            [[ -> @web.superuser_required]]
            def close_orders(self): pass
    """),
    "a refusal becomes a line in the log": edit(
        """
        def withdraw(self, amount):
            [[if amount <= 0: raise ValueError(amount) -> self.logger.info("%s", amount)]]
            self.balance -= amount
        """,
        "lost-guard",
    ),
    "a refusal now looks at where the value comes from": edit("""
        def grow(seed):
            [[if seed is None: raise TypeError -> ]]
            [[ -> if not isinstance(seed, dict): raise TypeError]]
            graph = seed
            [[if not graph.keys: raise ValueError(graph) -> ]]
            return graph
    """),
    "one comment for a refusal that a later use relied on": edit(
        """
        def title(books):
            book = books.get(1)
            [[if book is None: raise KeyError(1) -> ]]
            print(books)
            return book.title
        """,
        "lost-guard",
    ),
    "half of a test is removed": edit(
        """
        def is_idle(users):
            user = users.get(1)
            if [[user is None or  -> ]]not user.active: return True
            return False
        """,
        "lost-check",
    ),
    "the largest of nothing": edit(_GUARDED.format("max(sales)"), "lost-check"),
    "the largest, with a default": edit(_GUARDED.format("max(sales, default=None)")),
    "taking from nothing": edit(_GUARDED.format("sales.pop()"), "lost-check"),
    "a remainder by a length": edit(_GUARDED.format("7 % len(sales)"), "lost-check"),
    "formatting is no remainder": edit(_GUARDED.format("str(7) % sales")),
    "a key is renamed only in its test": edit(
        "def owner(row):\n    return row['uid'] if [['uid' -> 'user']] in row else 0", "lost-check"
    ),
    "a default is removed": edit(
        "def port(options):\n    return options[[.get('port', 80) -> ['port'] ]]", "lost-check"
    ),
    "a default is set beforehand": edit("""
        def host(options):
            [[ -> options.setdefault("host", "")]]
            return options[[.get("host", "") -> ["host"] ]]
    """),
    "an escape is lost as its line is rewritten": edit(
        """
        import html
        def cell(name):
            return [["<td>" + html.escape(name) -> f"<td class='n'>{name}"]], html
        """,
        "lost-escape",
    ),
    "a value that was escaped is now only logged": edit("""
        import html
        def note(log, name):
            [[print(html.escape(name)) -> log.info("Saw " + name)]]
            return html
    """),
    "a wait loses its limit": edit(
        """
        import asyncio
        async def receive(reader):
            return asyncio, await [[asyncio.wait_for(reader.read(), 5) -> reader.read()]]
        """,
        "lost-timeout",
    ),
    "a limit becomes a block": edit("""
        import asyncio
        async def drain(reader):
            [[await asyncio.wait_for(reader.read(), 5) -> async with asyncio.timeout(5):]]
                [[ -> await reader.read()]]
    """),
    "a timeout becomes None": edit(
        "def take(queue):\n    return queue.get(timeout=[[5 -> None]])", "lost-timeout"
    ),
    "a timeout moves within the function": edit("""
        def rates(http):
            client = http.Client([[ -> timeout=5]])
            return client.get("/rates"[[, timeout=5 -> ]])
    """),
    "the only use of a lock is removed": edit(
        _LOCKED + "            [[with self.lock:  -> ]]self.sales.append(amount)", "lost-lock"
    ),
    "a transaction's function is edited": edit(
        _BOOKED.format("[[1 -> 2]]", "with db.transaction(): ")
    ),
    "a transaction's block is removed": edit(
        _BOOKED.format("1", "[[with db.transaction():  -> ]]"), "lost-lock"
    ),
    "a transaction is begun by hand instead": edit(
        _BOOKED.format("1", "[[with db.transaction():  -> db.transaction().start(); ]]")
    ),
    "an anchor ends a group, beside a quote": edit(_MATCHED.format("(?:[a-z']+$)")),
    "a quoted union allows None": edit(_JOB_DIR.format("'Union[str, None]'", "len"), "lost-check"),
    "a pattern is rewritten for `match`": edit(_MATCHED.format("[[[a-z]+=.* -> [a-z]+=]]")),
    "an anchored pattern needs no `fullmatch`": edit(_MATCHED.format("[a-z]+$")),
    "the same pattern loses `fullmatch`": edit(_MATCHED.format("[a-z]+"), "unsafe-replacement"),
    "a handler moves away with its message": Case(
        {"a.py": _MOVED.base},
        {"a.py": _MOVED.head, "far/b.py": _MOVED.base.replace("def tell", "def send")},
    ),
    "a handler goes with its message": edit(_HANDLED.format("told"), "lost-handler"),
    "a field's new type does the checking": edit(_ORDERED.format("[[int -> PositiveInt]]")),
    "a field is no longer checked": edit(_ORDERED.format("int"), "lost-guard"),
    "what may be None becomes a path": edit(_JOB_DIR.format("str | None", "Path"), "lost-check"),
    "what is never None becomes a path": edit(_JOB_DIR.format("str", "Path")),
    "what may be None is passed on": edit(_JOB_DIR.format("str | None", "settings.vet")),
    "what may be None is looped over": edit(
        """
        def show(row):
            tags = row.get("tags")
            [[if tags is None: return -> ]]
            for tag in tags: print(tag)
        """,
        "lost-check",
    ),
    "only its items may be None": edit(_JOB_DIR.format("list[str | None]", "len")),
    "a quoted type allows None": edit(_JOB_DIR.format("'str | None'", "len"), "lost-check"),
    "a pattern is widened and loses `fullmatch`": edit(
        _MATCHED.format("[[[a-z]+ -> [a-z0-9]+]]"), "unsafe-replacement"
    ),
    "a field gets another default, and is no longer checked": edit(
        _ORDERED.format("int = [[1 -> 2]]"), "lost-guard"
    ),
    "a lock is removed around a call named after transactions": edit(
        _LOCKED + "            [[with self.lock:  -> ]]self.sales.add_transaction(amount)",
        "lost-lock",
    ),
    "a write leaves the lock": edit(
        _LOCKED
        + """
            with self.lock:
                print(amount)
            [[     -> ]]self.sales.append(amount)
        """,
        "lost-lock",
    ),
    "slow work leaves the lock": edit(
        _LOCKED
        + """
            with self.lock:
                self.sales.append(amount)
            [[     -> ]]print(amount)
        """
    ),
    "a coroutine's attribute is read": edit(
        "async def status(http):\n    return [[(await http.ping()) -> http.ping()]].status",
        "lost-await",
    ),
    "a query is refined before it is awaited": edit(
        "async def newest(rows):\n    return await rows.filter()[[ -> .first()]]"
    ),
    "a file that is read in the result is left open": edit(
        """
        import json
        def settings(path):
            [[with open(path) as file:  -> file = open(path); ]]return json.load(file)
        """,
        "lost-cleanup",
    ),
    "a read leaves its handler": edit(
        """
        def count(path):
            [[ -> text = path.read_text()]]
            try:
                [[text = path.read_text() -> ]]
                return int(text)
            except (OSError, ValueError): return 0
        """,
        "lost-handler",
    ),
    "what cannot fail leaves a handler": edit("""
        def amount(text):
            [[ -> digits = text.strip()]]
            try:
                [[digits = text.strip() -> ]]
                return int(digits)
            except ValueError: return 0
    """),
    "None is no longer survived": edit(
        """
        def age(given):
            try: return int(given)
            except [[(TypeError, ValueError) -> ValueError]]: return 0
        """,
        "lost-handler",
    ),
    "only the synchronous twin cleans its key": edit(
        _TWIN.format("", "", "", "[[ -> .lower()]]") + _TWIN.format("async ", "a", "await ", ""),
        "twin-left-behind",
    ),
    "recursion forgets a parameter that a guard reads": edit(
        """
        def walk(node[[ -> , hidden=False]]):
            [[ -> if node.is_hidden and not hidden: return]]
            for child in node: walk(child)
        """,
        "dropped-parameter",
    ),
    "a bare value comes first": new(
        "def f(s):\n    return 1 if 'a' or 'b' in s else 2\n", "constant-condition"
    ),
    "a constant answer is returned": new(
        "def f(s):\n    return s != 'a' or s != 'b'\n", "constant-condition"
    ),
    "limits that nothing meets": new(
        "def f(n):\n    return n < 0 and n > 9\n", "constant-condition"
    ),
    "limits that everything meets": new(
        "def f(n):\n    return n >= 0 or n <= 9\n", "constant-condition"
    ),
    "sound limits": new("def f(n):\n    return (n < 0 or n > 9) and (n > 1 and n < 12)\n"),
    "equal constants": new("def f(n):\n    return n == 1 and n == 1.0\n"),
    "a stored length as an index": new(
        "def f(a):\n    n = len(a)\n    return a[n]\n", "index-past-end"
    ),
    "a stored length of what has grown": new(
        "def f(a, fill):\n    n = len(a)\n    fill(a)\n    return a[n]\n"
    ),
    "a length that is a key": new("def f(d):\n    return d[len(d)] if len(d) in d else 0\n"),
    "a percentile": new("def f(a):\n    return a[len(a) * 0.95]\n", "float-index"),
    "deleting by index": new(
        "def f(a):\n    for i in range(len(a)):\n        if a[i]:\n            a.pop(i)\n",
        "changed-while-iterating",
    ),
    "emptying by count": new("def f(a):\n    for _ in range(len(a)):\n        print(a.pop())\n"),
    "a number too long to print": new(
        f"def f(a):\n    print(a[0x{'f' * 4000} + len(a)])\n    return a[len(a)]\n",
        "index-past-end",
    ),
    "a function too long to compare": edit(
        "def generated(rows):\n    [[if not rows: return -> ]]\n" + "    print(rows[0])\n" * 1001
    ),
}


@pytest.fixture(scope="module")
def comments(tmp_path_factory):
    return review_cases(tmp_path_factory.mktemp("variants"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_case(comments, name):
    assert tuple(comment.split()[0] for comment in comments[name]) == CASES[name].comments


def test_a_file_with_a_mark_and_windows_line_ends_gets_its_comment_on_the_right_line(tmp_path):
    sides = edit("# é\n" + _GUARDED.format("sales[0]").replace("\n    ", "\n"))[:2]
    base, head = ({"a.py": side.replace("\n", "\r\n").encode("utf-8-sig")} for side in sides)
    report = Project(tmp_path).change(base, head).review()
    assert spots(report.standing) == [("lost-check", "a.py", 3)]
