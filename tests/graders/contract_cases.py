"""A case of a definition that changes, and of a file that uses it."""

import re

from tests.graders.cases import Case


def add_case(cases, name, code, edit, user="", *comments):
    """`code` is a.py, with the first of `edit` replaced by the second; `user` is b.py.

    All cases share a repository, so `Q` in a name stands for something unique to each.
    """
    assert edit[0] in code
    unique = "q" + "".join(chr(ord("a") + int(digit)) for digit in str(len(cases)))
    base, head, user = (re.sub(r"Q\b", unique, t) for t in (code, code.replace(*edit), user))
    cases[name] = Case({"a.py": base, "b.py": user or "X = 1\n"}, head, comments)
