"""A folder with a failing program in it, and a scripted model that offers repairs."""

import re
from textwrap import dedent

import nitless
from tests.project import run_program

MEAN = """\
def mean(values):
    return sum(values) / len(value)


print(mean([2, 4]))
"""
RENAME = ("len(value)", "len(values)")
MENDED = MEAN.replace(*RENAME)


def unit_test(*assertions):
    methods = (f"    def test_{n}(self):\n        assert {a}\n" for n, a in enumerate(assertions))
    return f"import unittest\nimport program\n\nclass T(unittest.TestCase):\n{''.join(methods)}"


def diagnosis(prompt, changes, cause="A name is misspelt.", tests_are_wrong=False):
    """A candidate for each (old, new), which edits the first line of the prompt that has `old`."""
    lines = re.findall(r"^ *(\d+) ?\|(.*)$", prompt, re.MULTILINE)
    candidates = []
    for old, new in changes:
        number, line = next(((int(n), text) for n, text in lines if old in text), (1, old))
        edit = {"start_line": number, "line": number, "replaces": line}
        edit["replacement"] = line.replace(old, new)
        candidates.append({"summary": new, "edits": [edit]})
    return {"cause": cause, "tests_are_wrong": tests_are_wrong, "candidates": candidates}


class Desk:
    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.offers()
        self.writes_tests("")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(dedent(content).removeprefix("\n").encode() if is_text else content)
        return path

    def offers(self, *changes):
        self.model.replies["cause"] = lambda prompt: diagnosis(prompt, changes)

    def offers_in_turn(self, *rounds):
        left = iter(rounds)
        self.model.replies["cause"] = lambda prompt: diagnosis(prompt, next(left))

    def writes_tests(self, code, prints=()):
        self.model.replies["code"] = {"code": code, "prints": list(prints)}

    def debug(self, name, *arguments, **options):
        return nitless.debug_file(self.folder / name, *arguments, **options)

    def nitless(self, *arguments, **variables):
        return run_program("nitless", "debug", *arguments, cwd=self.folder, **variables)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())


def verdicts(result, round_number=0):
    return [each["verdict"] for each in result["rounds"][round_number]["candidates"]]
