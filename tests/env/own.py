"""A user's own tasks."""

import json

# Each is the code, the issue, the fix, and how someone else might put the last two.
_CASES = {
    "users": (
        "def find(db, name):\n"
        "    query = f\"SELECT * FROM users WHERE name = '{name}'\"\n"
        "    return db.execute(query)\n",
        "SQL injection through string formatting in the query",
        "Use a parameterized query with placeholders",
        "The query is built by string formatting, which allows SQL injection.",
        "Switch to parameterized queries and pass the name through a placeholder.",
    ),
    "total": (
        "def total(prices):\n    amount = 0  # in € — 合計\n"
        "    for i in range(len(prices) + 1):\n        amount += prices[i]\n    return amount\n",
        "Off-by-one error: the loop runs past the end of the list",
        "    for i in range(len(prices)):",
        "The loop goes one past the end of the list, an off-by-one.",
        "Write `for i in range(len(prices)):` instead.",
    ),
    "tags": (
        "def tag(name, tags=[]):\n    tags.append(name)\n    return tags\n",
        "Mutable default argument is shared between calls",
        "Default to None and create the list inside the function",
        "The default list is mutable, so all calls share it.",
        "Make the default None, then create a new list in the function body.",
    ),
    "read": (
        "def read(path):\n    file = open(path)\n    return file.read()\n",
        "The file handle is never closed",
        "    with open(path) as file:\n        return file.read()",
        "It leaks a handle, since the file is not closed.",
        "with open(path) as handle:\n    return handle.read()",
    ),
    "mean": (
        "def mean(values):\n    return sum(values) / len(values)\n",
        "Division by zero when the list is empty",
        "Return 0 early for an empty list",
        "An empty list causes a ZeroDivisionError.",
        "Check whether the list is empty and return 0.",
    ),
    "change": (
        "def change(price, paid):\n    return price - paid\n",
        "The operands of the subtraction are swapped",
        "    return paid - price",
        "Swapped operands make the result negative.",
        "return (paid - price)",
    ),
}

FREE_TEXT = [
    {
        "task_id": name,
        "repository_id": "acme/shop",
        "problem_description": "Review this function.",
        "code_input": code,
        "difficulty_level": "easy",
        "expected_issues": [issue],
        "expected_fixes": [fix],
    }
    for name, (code, issue, fix, _, _) in _CASES.items()
]
PARAPHRASES = {
    name: {"identified_issues": case[3], "suggested_fixes": case[4]}
    for name, case in _CASES.items()
}
ISSUE = {
    "line": 3,
    "issue_type": "bug",
    "severity": "error",
    "description": _CASES["total"][1],
    "suggestion": _CASES["total"][2],
}
VAGUE = ISSUE | {"description": "x", "suggestion": None}
BY_LINE = {"task_id": "sum", "code_input": _CASES["total"][0], "expected_issues": [ISSUE]}


def true_action(task):
    return {"identified_issues": task["expected_issues"], "suggested_fixes": task["expected_fixes"]}


def as_jsonl(*tasks):
    return "".join(f"{json.dumps(task, ensure_ascii=False)}\n" for task in tasks)


def task_file(folder, *tasks):
    (path := folder / "tasks.jsonl").write_text(as_jsonl(*tasks), encoding="utf-8")
    return path
