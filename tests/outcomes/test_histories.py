"""What developers do to the code after a grader's comment, and the outcome that each gives."""

import pytest

from tests.outcomes.stage import (
    APPLY,
    FILE,
    HEADER,
    PAID,
    RATES,
    REWRITTEN,
    STILL_FAULTY,
    SUGGESTED,
    TOTAL,
    UNUSED,
    History,
    Stage,
)

FLAGGED, MENDED = '    return status is "paid"\n', '    return status == "paid"\n'
ODD = "a b/ünï [x]*#'%41.py"
SHIPPED = f"shipping = 5\n\n\n{TOTAL}"
LONG = 'def is_paid(status):\n    return all([status, status is "paid", len(status)])\n'
WRAPPED = """def is_paid(status):
    return all(
        [
            status,
            status is "paid",
            len(status),
        ]
    )
"""
TWINS = f'{PAID}\n\ndef rates(status):\n    return status == "paid"\n'
ASSERTED = "def total(prices):\n    assert (prices, 1)\n    return sum(prices)\n"
UNPARSED = "\n\ndef rates(:\n"


def crlf(text):
    return text.replace("\n", "\r\n")


def noqa(text):
    return f"{text.rstrip()}  # noqa\n"


def moved(code, **others):
    """Out of a file that stays."""
    return {FILE: RATES.lstrip(), "billing.py": code, **others}


EDITS = [
    History("nothing happens", "open ignored", facts={"similarity": None, "after": FLAGGED}),
    History("lines are added above", "open ignored", [HEADER + PAID], facts={"line": 7}),
    History(
        "applied in a batch",
        "applied",
        [APPLY],
        facts={"before": FLAGGED, "after": MENDED, "line": 2, "similarity": 1, "code": PAID},
    ),
    History("applied singly, after a shift", "applied", [HEADER + PAID, APPLY], facts={"line": 7}),
    History("typed by hand", "applied", [SUGGESTED.replace(' == "paid"', "=='paid'  # Done.")]),
    History("applied to a CRLF file", "applied", [APPLY], crlf(PAID), facts={"after": MENDED}),
    History("applied on an odd path", "applied", [APPLY], {ODD: PAID}, facts={"path": ODD}),
    History("applied, then reverted", "open ignored", [APPLY, PAID]),
    History("applied, then rewritten", "fixed", [APPLY, REWRITTEN]),
    History("applied, then deleted", "removed", [APPLY, "RATE = 1\n"]),
    History("applied and suppressed", "applied", [noqa(SUGGESTED)]),
    History("a deletion is applied", "applied", [APPLY], UNUSED, facts={"after": ""}),
    History("a deletion is made by hand", "applied", ["RATE = 21\n"], UNUSED),
    History("the import is put to use", "fixed", [f"{UNUSED}print(system.sep)\n"], UNUSED),
    History("a deletion's whole file goes", "removed", [{FILE: None}], UNUSED),
    # Three of four tokens match three of seven: 2 * 3 / 11.
    History("mended in another way", "fixed", [REWRITTEN], facts={"similarity": 0.545}),
    History("mended, then reverted", "open ignored", [REWRITTEN, PAID]),
    History("mended elsewhere", "fixed", [SHIPPED], TOTAL, facts={"similarity": None}),
    History("mended elsewhere, then reverted", "open ignored", [SHIPPED, TOTAL], TOTAL),
    History("edited and still faulty", "edited ignored", [STILL_FAULTY], facts={"similarity": 0.5}),
    History("suppressed", "rejected", [noqa(PAID)]),
    History("suppressed, then not", "open ignored", [noqa(PAID), PAID]),
    History("another rule is suppressed", "open ignored", [f"{PAID.rstrip()}  # noqa: E501\n"]),
    History(
        "the line is dropped and the next is edited",
        "removed",
        ["def total(prices):\n    return sum(prices, 0)\n"],
        ASSERTED,
    ),
    History(
        "its text stands elsewhere", "edited ignored", [TWINS.replace("paid", "sent", 2)], TWINS
    ),
]

MOVES = [
    History(
        "the file is renamed",
        "open ignored",
        [{FILE: None, ODD: PAID + RATES}],
        PAID + RATES,
        facts={"path": ODD, "line": 2},
    ),
    History(
        "renamed and applied", "applied", [{FILE: None, "b.py": SUGGESTED + RATES}], PAID + RATES
    ),
    History("a short file is renamed and mended", "fixed", [{FILE: None, "b.py": REWRITTEN}]),
    History("renamed out of sight", "open ignored", [{FILE: None, "shop.txt": PAID}]),
    History("the function is renamed", "open ignored", [PAID.replace("is_paid", "rates")]),
    History("moved down its file", "open ignored", [f"{RATES}\n\n{PAID}"], PAID + RATES),
    History("moved down and mended", "fixed", [f"{RATES}\n\n{REWRITTEN}"], PAID + RATES),
    History(
        "moved to another file",
        "open ignored",
        [moved(HEADER + PAID)],
        PAID + RATES,
        facts={"path": "billing.py", "line": 7},
    ),
    History("moved out and applied", "applied", [moved(SUGGESTED)], PAID + RATES),
    History("moved out and mended", "fixed", [moved(REWRITTEN)], PAID + RATES),
    History(
        "moved out, edited, still faulty", "edited ignored", [moved(STILL_FAULTY)], PAID + RATES
    ),
    History("moved out and suppressed", "rejected", [moved(noqa(PAID))], PAID + RATES),
    History(
        "indented into a class",
        "open ignored",
        ["class Order:\n" + "".join(f"    {line}\n" for line in PAID.splitlines())],
    ),
    History("quotes and spacing change", "open ignored", [PAID.replace('"paid"', " 'paid'")]),
    History("line endings change", "open ignored", [crlf(PAID)]),
    History("a formatter wraps it", "open ignored", [WRAPPED], LONG),
    History("wrapped and applied", "applied", [WRAPPED.replace(" is ", " == ")], LONG),
    History(
        "a formatter brackets it",
        "open ignored",
        ['def is_paid(status):\n    return (\n        status is "paid"\n    )\n'],
    ),
    History(
        "bracketed and applied",
        "applied",
        ['def is_paid(status):\n    return (\n        status == "paid"\n    )\n'],
    ),
    History(
        "spread out, extended and still faulty",
        "edited ignored",
        [WRAPPED.replace("len(", "not len(").replace('"paid"', '"settled"')],
        LONG,
    ),
    History("the file is deleted", "removed", [{FILE: None}], facts={"path": None, "after": ""}),
    History("the function is deleted", "removed", [RATES], PAID + RATES),
    History("commented out", "removed", [PAID.replace("    return", "    pass\n    # return")]),
    History("the head does not parse", "open ignored", [PAID + UNPARSED]),
    History("mended, but the head does not parse", "edited", [REWRITTEN + UNPARSED]),
]


@pytest.mark.parametrize(
    ("histories", "method"), [(EDITS, "merge"), (MOVES, "squash")], ids=["edits", "moves"]
)
def test_each_history_has_its_outcome_before_and_after_the_merge(bot, open_pull, histories, method):
    stage = Stage(bot, open_pull, histories).begin().play()
    stage.check("open")

    stage.merge(merge_method=method, delete_branch=True)
    stage.pull.repo.git.run("prune")

    assert not stage.pull.repo.git.resolve("refs/heads/feature")
    stage.check("merged")
    stage.check_facts()


REWRITES = [
    History("only rebased", "open ignored"),
    History("shifted", "open ignored", [HEADER + PAID], facts={"line": 7}),
    History("applied", "applied", [HEADER + SUGGESTED], facts={"before": FLAGGED, "after": MENDED}),
    History("applied to a CRLF file", "applied", [crlf(SUGGESTED)], crlf(PAID)),
    History("applied deep in an old file", "applied", [RATES + SUGGESTED], RATES + PAID, RATES),
    History("a deletion is made", "applied", ["RATE = 20\n"], UNUSED),
    History("mended", "fixed", [REWRITTEN]),
    History("mended elsewhere", "fixed", [SHIPPED], TOTAL),
    History("still faulty", "edited ignored", [STILL_FAULTY]),
    History("suppressed", "rejected", [noqa(PAID)]),
    History("the suggestion is only quoted", "open ignored", [f"{PAID}    # {MENDED}"]),
    History("the function is dropped", "removed", [RATES], PAID + RATES),
    History("the file is dropped", "removed", [{FILE: None}]),
    History("renamed", "open ignored", [{FILE: None, "b.py": PAID}], facts={"path": "b.py"}),
    History("renamed and applied", "applied", [{FILE: None, "b.py": SUGGESTED}]),
    History("moved out", "open ignored", [moved(PAID)], PAID + RATES),
    History("moved out and mended", "fixed", [moved(REWRITTEN)], PAID + RATES),
]


@pytest.mark.parametrize("is_gone", [False, True], ids=["old commit kept", "old commit gone"])
@pytest.mark.slow
def test_a_rebase_and_force_push_lose_no_outcome(bot, open_pull, is_gone):
    stage = Stage(bot, open_pull, REWRITES).begin()
    repo, first = stage.pull.repo, stage.pull.head_sha
    repo.commit("main", {"NEWS": "Moved on.\n"})
    stage.act(0, parent="main")
    if is_gone:
        repo.git.run("prune")
    assert bool(repo.git.resolve(first)) != is_gone

    stage.review()
    stage.check("open")
    stage.check_facts()

    if is_gone:
        stage.merge(merge_method="squash")
    else:
        stage.close()
    stage.check("merged" if is_gone else "closed")
