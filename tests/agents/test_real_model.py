"""A real small model behind a real server: the wire, and that its nonsense does no harm.

`scripts/test-model` starts one with a context of 4,096 tokens. Its reviews have no merit.
"""

import os
import re
from types import SimpleNamespace

import pytest

from nitless.agents.client import Model
from nitless.agents.explanation import Answer
from nitless.agents.issue import Defects
from nitless.agents.prompt import Prompt
from nitless.config import Settings
from nitless.review.json_report import to_json
from tests.agents.support import FAULTY_PY, SOUND_PY, endpoint_of, functions, review
from tests.project import spots

# Read on import, as the fixtures clear our variables.
URL = os.environ.get("NITLESS_TEST_MODEL_URL")
pytestmark = pytest.mark.skipif(not URL, reason="opt in with scripts/test-model")

REAL = SimpleNamespace(
    environment={
        "NITLESS_MODEL": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "OPENAI_BASE_URL": URL,
        "NITLESS_CONTEXT_TOKENS": "4096",
        "NITLESS_MODEL_TIMEOUT": "600",
    }
)
UNDEFINED = ("undefined-name", "a.py", 1)


def test_the_server_holds_the_model_to_our_schema_and_counts_its_tokens():
    model = Model.open(endpoint_of(REAL), "a repository", Settings())
    # JSON is not asked for, so only the schema can bring it about.
    (reply,) = model.ask([Prompt("Be brief.", "What is the capital of France?")], Answer)
    assert isinstance(reply, Answer), reply
    assert model.usage.calls == 1
    assert model.usage.prompt_tokens > model.usage.prompt_characters // 3


def test_whatever_it_says_only_findings_on_changed_lines_are_reported(project, monkeypatch):
    ask, replies = Model.ask, []

    def noting(*arguments):
        answers = ask(*arguments)
        replies.extend(answers)
        return answers

    monkeypatch.setattr(Model, "ask", noting)
    project.change({"pages.py": SOUND_PY}, {"pages.py": FAULTY_PY, "a.py": "print(total)\n"})
    report = review(project, REAL)
    print(*map(repr, replies), to_json(report), sep="\n")
    findings = [*report.findings, *(held.finding for held in report.withheld)]
    assert UNDEFINED in spots(report.findings)
    assert {(found.path, found.line) for found in findings} <= {("a.py", 1), ("pages.py", 2)}
    assert report.model.usage.completion_tokens > 0
    assert report.exit_code == (3 if any(isinstance(r, Exception) for r in replies) else 0)
    # It may ramble until it is cut off, but the server must have taken each schema.
    assert all("ran out of room" in failure.reason for failure in report.failures)
    claims = replies[0].defects if isinstance(replies[0], Defects) else []
    code = f"{SOUND_PY} {FAULTY_PY} print(total)"
    invented = [c for c in claims if any(w not in code for w in re.findall("[a-z]+", c.quote))]
    assert report.model.usage.dropped_findings >= len(invented)


def test_the_servers_own_refusal_of_a_long_prompt_is_understood(project):
    project.change({}, {"a.py": "print(total)\n", "steps.js": functions(400)})
    report = review(project, REAL, NITLESS_CONTEXT_TOKENS="32000", NITLESS_TOKEN_BUDGET="32000")
    assert (UNDEFINED in spots(report.findings), report.exit_code) == (True, 3)
    assert "too small a context window" in report.failures[0].reason
