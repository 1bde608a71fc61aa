"""The client, against servers that each lack or refuse a different part of the API."""

import json
import threading

import pytest

from nitless.agents import endpoint
from nitless.agents.client import Model
from nitless.agents.explanation import Answer
from nitless.agents.failures import BudgetError, MisconfiguredError, OutageError
from nitless.agents.prompt import Prompt
from nitless.config import Settings
from nitless.errors import InputError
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
    monkeypatch.setattr(endpoint, "OPENAI", model.environment["OPENAI_BASE_URL"])
    ask(connect(model, OPENAI_API_KEY="key"), "Why?")
    assert caps(model) == ["max_completion_tokens"]


@pytest.mark.parametrize("ending", ["", "/"])
def test_openai_is_sent_nothing_without_a_key(model, monkeypatch, ending):
    monkeypatch.setattr(endpoint, "OPENAI", address := model.environment["OPENAI_BASE_URL"])
    (failure,) = ask(connect(model, OPENAI_BASE_URL=address + ending), "Why?")
    assert (type(failure), model.requests) == (MisconfiguredError, [])


def test_a_query_in_the_address_stays_a_query(model):
    address = model.environment["OPENAI_BASE_URL"] + "/?api-version=preview"
    assert ask(connect(model, OPENAI_BASE_URL=address), "Why?") == [YES]
    assert model.queries == [{"api-version": "preview"}]


@pytest.mark.parametrize(
    ("name", "value"), [("ALL_PROXY", "socks://me:hunter2@127.0.0.1"), ("SSL_CERT_FILE", "no.pem")]
)
def test_a_variable_that_the_library_cannot_use_is_named(model, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    (failure,) = ask(connect(model), "Why?")
    assert type(failure) is MisconfiguredError
    assert name in str(failure)
    assert value not in str(failure)


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (error(400, "No provider has it", "model_not_supported"), MisconfiguredError),
        (error(402, "No credits are left"), OutageError),
    ],
)
def test_what_no_other_request_could_mend_is_asked_once(model, refusal, kind):
    model.intercept = lambda _: refusal
    failures = ask(connect(model, NITLESS_MODEL_CONCURRENCY="1"), "Why?", "How?")
    assert ([type(each) for each in failures], len(model.requests)) == ([kind, kind], 1)


@pytest.mark.parametrize(
    ("code", "said", "requests"), [("content_filter", "refused to answer", 1), (None, "400", 3)]
)
def test_one_refused_prompt_does_not_cost_the_next_its_schema(model, code, said, requests):
    model.replies["answer"] = lambda text: error(400, "No", code) if "kill" in text else dict(YES)
    asker = connect(model)
    (failure,) = ask(asker, "kill -9")
    assert (said in str(failure), len(model.requests)) == (True, requests)
    assert ask(asker, "Why?") == [YES]
    assert form_of(model.requests[-1][1]) == "json_schema"


def test_a_model_that_thinks_at_length_can_be_given_the_room(model):
    thought = completion("", finish_reason="length")
    model.intercept = lambda body: thought if body["max_tokens"] < 25_000 else None
    (failure,) = ask(connect(model), "Why?")
    assert "NITLESS_REPLY_TOKENS" in str(failure)
    with pytest.raises(InputError, match="NITLESS_CONTEXT_TOKENS"):
        connect(model, NITLESS_REPLY_TOKENS="25000")
    roomy = connect(model, NITLESS_REPLY_TOKENS="25000", NITLESS_CONTEXT_TOKENS="50000")
    assert ask(roomy, "Why?") == [YES]


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "```json\n{}\n```",
        "\n```\n{}```\n",
        "<think>Hm.</think>\n```json\n{}\n```",
        "Hm.\n</think>\n\n{}",
    ],
)
def test_json_is_found_inside_a_fence_and_after_a_thought(model, wrapping):
    answer = Answer(answer="Strip `</think>` first.")
    model.replies["answer"] = completion(wrapping.format(answer.model_dump_json()))
    assert ask(connect(model), "Why?") == [answer]


def test_words_around_a_fence_are_passed_over(model):
    model.replies["answer"] = completion(f"Here:\n```json\n{YES.model_dump_json()}\n```\nDone.")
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
