"""The client, against servers that each lack or refuse a different part of the API."""

import json
import threading

import pytest

from nitless.agents import client, wire
from nitless.agents.client import Model
from nitless.agents.explanation import Answer
from nitless.agents.failures import BudgetError, MisconfiguredError, OutageError
from nitless.agents.prompt import Prompt
from nitless.config import Settings
from tests.agents.support import endpoint_of, error
from tests.standin.model import completion

YES = Answer(answer="Yes.")
TEXT = YES.model_dump_json()


def connect(model, **variables):
    return Model.open(endpoint_of(model, **variables), "a repository", Settings())


def ask(asker, *questions):
    return asker.ask([Prompt('Reply {"answer": "..."}', each) for each in questions], Answer)


def form_of(body):
    return body.get("response_format", {}).get("type")


def caps(model):
    return [name for _, body in model.requests for name in body if name.endswith("_tokens")]


def test_a_strict_schema_is_tried_first(model):
    assert ask(connect(model), "Why?") == [YES]
    ((_, body),) = model.requests
    described = body["response_format"]["json_schema"]
    assert (body["model"], described["strict"]) == ("scripted", True)
    assert described["schema"]["required"] == ["answer"]


@pytest.mark.parametrize("status", [400, 422, 500])
@pytest.mark.parametrize("accepted", ["json_object", None])
def test_it_steps_down_to_a_format_that_the_server_has_and_stays_there(model, accepted, status):
    refusal = error(status, "This response_format is unavailable")
    model.intercept = lambda body: None if form_of(body) == accepted else refusal
    asker = connect(model)
    assert ask(asker, "Why?") == [YES]
    tried = list(dict.fromkeys(form_of(body) for _, body in model.requests))
    assert tried == ["json_schema", "json_object", None][: 2 if accepted else 3]
    model.requests.clear()
    assert (ask(asker, "How?"), len(model.requests)) == ([YES], 1)


def test_a_server_that_refuses_everything_is_given_up_on(model):
    model.intercept = lambda _: error(400, "Neither max_tokens nor max_completion_tokens")
    (failure,) = ask(connect(model), "Why?")
    assert "answered 400" in str(failure)
    assert len(model.requests) == 4


def test_the_token_cap_takes_its_other_name_when_refused_and_the_schema_is_kept(model):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    model.intercept = lambda body: refusal if "max_tokens" in body else None
    assert ask(connect(model), "Why?") == [YES]
    assert caps(model) == ["max_tokens", "max_completion_tokens"]
    assert form_of(model.requests[-1][1]) == "json_schema"


def test_openai_is_sent_its_own_name_for_the_cap_at_once(model, monkeypatch):
    monkeypatch.setattr(wire, "OPENAI", model.environment["OPENAI_BASE_URL"])
    ask(connect(model), "Why?")
    assert caps(model) == ["max_completion_tokens"]


def test_openai_is_sent_nothing_without_a_key(model, monkeypatch):
    monkeypatch.setattr(client, "OPENAI", model.environment["OPENAI_BASE_URL"])
    (failure,) = ask(connect(model), "Why?")
    assert (type(failure), model.requests) == (MisconfiguredError, [])


@pytest.mark.parametrize(
    "wrapping", ["```json\n{}\n```", "\n```\n{}```\n", "<think>Hm.</think>\n```json\n{}\n```"]
)
def test_fenced_json_is_accepted(model, wrapping):
    model.replies["answer"] = completion(wrapping.format(TEXT))
    assert ask(connect(model), "Why?") == [YES]


def test_a_server_that_never_answers_is_waited_for_once(model):
    over = threading.Event()
    model.intercept = lambda _: over.wait(60) and None
    asker = connect(model, NITLESS_MODEL_TIMEOUT="0.2", NITLESS_MODEL_CONCURRENCY="1")
    failures = ask(asker, "Why?", "How?")
    over.set()
    assert [type(failure) for failure in failures] == [OutageError] * 2
    assert "NITLESS_MODEL_TIMEOUT" in str(failures[0])
    assert asker.usage.calls == 1


@pytest.mark.parametrize(("refusals", "succeeds"), [(2, True), (3, False)])
@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_tried_three_times(model, status, refusals, succeeds):
    model.intercept = lambda _: error(status, "Busy") if len(model.requests) <= refusals else None
    assert (ask(connect(model), "Why?") == [YES], len(model.requests)) == (succeeds, 3)


def test_calls_run_side_by_side_up_to_the_limit_and_keep_their_order(model):
    pair, running, counts = threading.Barrier(2, timeout=60), set(), []

    def echo(question):
        running.add(question)
        counts.append(len(running))
        pair.wait()
        running.remove(question)
        return {"answer": question}

    model.replies["answer"] = echo
    answers = ask(connect(model, NITLESS_MODEL_CONCURRENCY="2"), *"abcdef")
    assert ([each.answer for each in answers], max(counts)) == (list("abcdef"), 2)


def test_a_call_that_could_pass_the_budget_is_not_made(model):
    model.replies["answer"] = completion(TEXT, usage={"prompt_tokens": 900})
    asker = connect(model, NITLESS_TOKEN_BUDGET="1000")
    first, second = ask(asker, "a " * 600, "b " * 600)
    (later,) = ask(asker, "Why?")
    assert (first, type(second), type(later)) == (YES, BudgetError, BudgetError)
    assert len(model.requests) == 1


def test_usage_is_the_servers_count_and_includes_a_wasted_call(model):
    usage = {"prompt_tokens": 70, "completion_tokens": 9}
    model.replies["answer"] = lambda text: completion(text, usage=usage)
    asker = connect(model)
    ask(asker, TEXT, "Not JSON")
    spent = asker.usage
    assert (spent.calls, spent.prompt_tokens, spent.completion_tokens) == (2, 140, 18)


def test_usage_is_estimated_where_the_server_does_not_count(model):
    asker = connect(model)
    ask(asker, "word " * 600)
    assert 750 <= asker.usage.prompt_tokens <= 1100
    assert asker.usage.completion_tokens > 0


def test_a_reply_is_cached_for_the_same_model_only(model):
    ask(connect(model), "Why?")
    again = connect(model, NITLESS_TOKEN_BUDGET="0")
    assert ask(again, "Why?") == [YES]
    assert (len(model.requests), again.usage.cached_calls, again.usage.tokens) == (1, 1, 0)
    ask(connect(model, NITLESS_MODEL="another"), "Why?")
    assert len(model.requests) == 2


def test_an_unusable_reply_is_not_cached(model):
    model.replies["answer"] = completion(TEXT, finish_reason="length")
    ask(connect(model), "Why?")
    model.replies["answer"] = {"answer": "No."}
    assert ask(connect(model), "Why?") == [Answer(answer="No.")]


def test_our_own_secrets_are_masked_whatever_they_look_like(model):
    ask(connect(model, OPENAI_API_KEY="plainword", GITHUB_TOKEN="otherword"), "plainword otherword")
    assert "word" not in json.dumps(model.requests)
    assert model.prompts() == ["[MASKED] [MASKED]"]
