"""What a model's server sends, from its bytes to a claim and a suggestion."""

import json
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.agents.failures import ModelError
from nitless.agents.fix import Fixes
from nitless.agents.gate import Gate
from nitless.agents.issue import Defects
from nitless.agents.memory import Memory
from nitless.agents.prompt import Prompt
from nitless.agents.recall import path_of
from nitless.agents.sources import Sources
from nitless.agents.wire import Completion, _completion
from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.fixes.drafts import suggestion_for
from nitless.github.markers import SummaryMarker
from nitless.store.cache import Cache
from tests.agents.support import FAULTY_PY, ROUNDS_DOWN_PY, SOUND_PY, candidate, fixes
from tests.fuzz.support import damaged, fuzzing, mutated, saved, texts, values
from tests.project import Project

pytestmark = pytest.mark.xdist_group("fuzzed-replies")

DEFECTS = {
    "defects": [ROUNDS_DOWN_PY | {"affects": [{"path": "use.py", "line": 1}]}],
    "resolved": [],
}
ANSWER = {
    "choices": [{"message": {"content": "{}", "refusal": None}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 10, "completion_tokens": 2},
}
WORDS = ("use.py", "gone.py", "emptied.py", "./pages.py", "helper()", "def helper():", "count")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    base = {"pages.py": SOUND_PY, "use.py": "helper()\n"}
    base |= {"gone.py": "def helper():\n    pass\n", "emptied.py": "count = 1\n"}
    head = {"pages.py": FAULTY_PY, "gone.py": None, "emptied.py": ""}
    project = Project(tmp_path_factory.mktemp("replies")).change(base, head)
    with compare(project.directory, "main", "HEAD") as comparison:
        yield Sources(read_change(comparison.revisions, Settings()), Settings())


@pytest.fixture(scope="module")
def accept():
    model = Model(Endpoint.from_environment({"NITLESS_MODEL": "any"}), Cache("fuzz"))
    return lambda text, shape: model._accept(Prompt("", ""), Completion(text, None, 1, 1), shape)


@fuzzing(80)
@given(mutated(ANSWER, values("length")).map(json.dumps) | texts('{"choices":', "[" * 5000))
@example(json.dumps(ANSWER | {"usage": {"prompt_tokens": 2**63}}))
def test_a_servers_answer_is_refused_or_has_counts_that_can_be_kept(body):
    with suppress(ModelError):
        completion = _completion(saved(body))
        assert 0 <= completion.prompt_tokens + completion.completion_tokens < 2**31


@fuzzing(20)
@given(
    st.sampled_from(["", "<think>{Hm} ```</think>\n", "So.</think>"]),
    st.sampled_from(["{}", "```json\n{}\n```", "```{}```", "\n{}\n"]),
    texts("</think>", "```").map(ascii),
)
def test_a_reply_is_the_same_however_it_is_wrapped(accept, thought, frame, cause):
    reply = json.dumps({"defects": [ROUNDS_DOWN_PY | {"cause": cause}]})
    assert accept(thought + frame.format(reply), Defects).defects[0].cause == cause


@fuzzing(200)
@given(
    mutated(DEFECTS, values(*WORDS)).map(json.dumps)
    | damaged(st.just(json.dumps(DEFECTS)), texts(most=2))
    | st.builds(
        lambda **fields: json.dumps({"defects": [ROUNDS_DOWN_PY | fields]}),
        path=st.sampled_from(WORDS[:4]),
        line=st.integers(0, 4),
        **dict.fromkeys(["quote", "removed"], st.sampled_from([*WORDS[4:], "", "count = 1"])),
    )
)
def test_any_reply_is_refused_or_gives_claims_on_real_lines(accept, sources, text):
    try:
        reply = accept(saved(text).decode(errors="replace"), Defects)
    except ModelError:
        return
    gate = Gate([p for name in sources.change.by_name for p in sources.passages(name)], sources)
    for claim in filter(None, (gate.admit(defect, ()) for defect in reply.defects)):
        assert 1 <= claim.start_line <= claim.line <= len(sources.read(path_of(claim)).lines)
        marker = SummaryMarker(head="a" * 40, memory=Memory(claims=[claim]))
        assert SummaryMarker.read(str(marker)) == marker


@fuzzing(100)
@given(mutated(fixes(candidate(2, "    count = total // size", "    count = 1")), values("# noqa")))
def test_any_fix_is_refused_or_replaces_whole_lines_of_the_finding(accept, sources, sent):
    source, flagged = sources.read("pages.py"), SimpleNamespace(start_line=2, line=2)
    with suppress(ModelError):
        for draft in (d for fix in accept(json.dumps(sent), Fixes).fixes for d in fix.candidates):
            hint = range(draft.start_line, draft.line + 1)
            if fix := suggestion_for(draft.rewrite, flagged, source, hint):
                assert 1 <= fix.start_line <= flagged.line <= fix.line <= len(source.lines)
                assert fix.replacement.count("\n") == len(fix.replacement.splitlines())
