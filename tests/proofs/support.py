"""A small faulty change, the tests that a model might write for it, and reviewing with proofs."""

from textwrap import dedent, indent

from nitless.cli.review import review_locally
from nitless.proofs.environment import Environment
from tests.agents.support import candidate, endpoint_of
from tests.standin.model import defect

PATH = "src/shop/pages.py"
SOUND = """\
def pages(total, size):
    if total:
        count = (total + size - 1) // size
        return range(count)
    return range(0)
"""
FAULTY = SOUND.replace("(total + size - 1)", "total")
PACKAGE = {"src/shop/__init__.py": ""}
BASE, HEAD = PACKAGE | {PATH: SOUND}, {PATH: FAULTY}
LINE = "        count = total // size"
ROUNDS_DOWN = defect(PATH, 3, LINE)
UNSURE = ROUNDS_DOWN | {"confidence": "medium"}


def fix(expression):
    return candidate(3, LINE, f"        count = {expression}")


def proof(body, error="AssertionError", message="a page is lost", above=None):
    above = "from shop.pages import pages" if above is None else dedent(above)
    test = f"{above}\n\ndef test():\n{indent(dedent(body), '    ')}\n"
    return {"proof": {"plan": "", "test": test, "error": error, "message": message}}


RIGHT_FIX = fix("-(-total // size)")
FAILING = proof("assert len(pages(250, 100)) == 3, 'a page is lost'")
PASSING = proof("assert len(pages(200, 100)) == 2, 'a page is lost'")
NO_TEST = {"proof": {"plan": "It is deliberate.", "test": None, "error": "", "message": ""}}


class Bench:
    def __init__(self, project, model, env):
        self.project, self.model, self.env = project, model, env

    def review(self, *replies, finds=ROUNDS_DOWN, base=BASE, head=HEAD):
        """`replies` are the proof agent's, in turn. The last is repeated."""
        self.project.change(base, head)
        self.model.finds(finds)
        turns = list(replies)
        self.model.replies["proof"] = lambda _: turns.pop(0) if turns[1:] else turns[0]
        return self.again()

    def again(self):
        endpoint, env = endpoint_of(self.model), self.env and Environment(path=self.env)
        return review_locally(
            self.project.directory, "main", "HEAD", endpoint=endpoint, proof_env=env
        )


def only(report):
    """The one finding, and why it is withheld."""
    shown = [(finding, None) for finding in report.findings]
    [pair] = [*shown, *((held.finding, held.reason) for held in report.withheld)]
    return pair
