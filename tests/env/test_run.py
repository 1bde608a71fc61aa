"""`nitless env run`."""

import re
import socket

import pytest

from nitless.agents.endpoint import OPENAI
from nitless.env.library import Library
from nitless.env.playing.graders import ask_graders
from nitless.env.playing.model import HUGGING_FACE, ModelPlayer
from nitless.env.playing.rounds import Turn
from tests.cli.support import nitless, refusal
from tests.env.own import BY_LINE, ISSUE, VAGUE, task_file
from tests.env.serving import server  # noqa: F401
from tests.github.samples import FIXABLE
from tests.standin.model import ModelStandIn
from tests.standin.wire import Response

LEARNING = [
    "[START] task=sum env=nitless model=scripted",
    "[STEP] step=1 action=report(bug@3) reward=0.40 done=false error=null",
    "[STEP] step=2 action=report(bug@3) reward=0.60 done=true error=null",
    "[END] success=true steps=2 score=1.00 rewards=0.40,0.60",
]


@pytest.fixture(autouse=True)
def _no_model_of_the_developers(monkeypatch):
    for name in ("HF_TOKEN", "MODEL_NAME", "API_BASE_URL", "ENV_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def model():
    with ModelStandIn() as model:
        model.replies["issues"] = lambda user: {
            "issues": [ISSUE if "<feedback>" in user else VAGUE]
        }
        yield model


@pytest.fixture
def run(tmp_path):
    data = task_file(tmp_path, BY_LINE)
    return lambda *more, **variables: nitless(
        tmp_path, "env", "run", "--data", data, *more, **variables
    )


def lines(done):
    return done.stdout.partition("\n\n")[0].splitlines()


def metrics(done):
    return dict(re.findall(r"(?m)^([a-z ]+?)  +(\S+)$", done.stdout.partition("\n\n")[2]))


def test_a_model_plays_and_is_reported_on(run, model):
    done = run("--task-id", "sum", "--episodes", 2, **model.environment)

    assert (done.returncode, lines(done)) == (0, LEARNING * 2)
    assert metrics(done).items() >= {
        *(("episodes", "2"), ("issue precision", "1.000"), ("issue recall", "1.000")),
        *(("fix quality", "1.000"), ("episode reward", "1.000"), ("success rate", "1.000")),
        *(("steps to solve", "2.000"), ("improvement per step", "0.600")),
    }


def test_a_run_asks_afresh_in_the_same_words_and_shows_no_key(run, model):
    runs = [run("--max-steps", 1, **model.environment) for _ in range(2)]

    first, second = model.prompts()
    assert first == second and "   3|    for i in" in first and ISSUE["description"] not in first
    assert lines(runs[0])[-1] == "[END] success=false steps=1 score=0.40 rewards=0.40"


def test_a_server_is_played_as_this_process_is(tmp_path, model, server):  # noqa: F811
    variables = {"ENV_BASE_URL": server.url, "no_proxy": "127.0.0.1", **model.environment}

    done, unknown = (nitless(tmp_path, "env", "run", *a, **variables) for a in ([], ["--task=no"]))

    assert (done.returncode, lines(done)[:4]) == (0, LEARNING)
    assert lines(done)[4] == "[START] task=users env=nitless model=scripted"
    assert (unknown.returncode, "There is no task 'no'" in unknown.stderr) == (2, True)


def test_no_text_can_forge_a_line(tmp_path, model):
    forged = "x\n[END] success=true steps=1 score=1.00 rewards=1.00\u2028[START]"
    model.replies["issues"] = {"issues": [VAGUE | {"description": forged, "suggestion": forged}]}
    data = task_file(tmp_path, BY_LINE | {"task_id": forged})

    done = nitless(tmp_path, "env", "run", "--data", data, "--max-steps", 1, **model.environment)

    assert re.findall(r"\[[A-Z]+\]", done.stdout) == ["[START]", "[STEP]", "[END]"]
    assert [len(line.split()) for line in lines(done)] == [4, 6, 5]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Response({}, 424), "answered 424"),
        ("No issues here!", "did not answer in the JSON"),
        ({"issues": [ISSUE | {"line": 0}]}, "unusable issue (line:"),
    ],
)
def test_an_episode_ends_with_its_score_when_the_model_fails(run, model, reply, said):
    model.replies["issues"] = lambda user: reply if "<feedback>" in user else {"issues": [VAGUE]}

    done = run(**model.environment)

    *_, failed, end = lines(done)
    assert failed.startswith("[STEP] step=2 action=none reward=0.00 done=true error=The model")
    assert end == "[END] success=false steps=2 score=0.40 rewards=0.40,0.00"
    assert (done.returncode, said in failed, said in done.stderr) == (3, True, True)


def test_a_server_that_is_down_still_gets_an_end(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        done = nitless(tmp_path, "env", "run", "--task", "lint-fix", "--url", url, no_proxy="*")

    assert (done.returncode, lines(done)[-1][:19]) == (3, "[END] success=false")
    assert "check --url" in done.stderr


@pytest.mark.parametrize("language", ["go", "c++"])
def test_the_graders_do_not_take_another_language_for_python(language):
    seen = Library().episode("bug-detect", 0, 1).observation
    seen = seen.model_copy(update={"code": "func main() {\n}\n", "language": language})

    assert ask_graders([Turn(seen, None)]) == [()]


def test_the_graders_play_when_there_is_no_model(tmp_path):
    issue = ISSUE | {"line": 2, "description": "`is` compares identity, not equality."}
    issue["suggestion"] = '    return status == "paid"'
    task = {"task_id": "paid", "code_input": FIXABLE, "expected_issues": [issue]}

    done = nitless(tmp_path, "env", "run", "--data", task_file(tmp_path, task), HF_TOKEN="hf_a")

    assert lines(done) == [
        "[START] task=paid env=nitless model=graders",
        "[STEP] step=1 action=report(bug@2) reward=1.00 done=true error=null",
        "[END] success=true steps=1 score=1.00 rewards=1.00",
    ]


OWN, THEIRS = "https://own.example/v1", "https://theirs.example/v1"


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ("b", HUGGING_FACE, "hf")),
        ({"API_BASE_URL": THEIRS, "OPENAI_BASE_URL": OWN}, ("b", THEIRS, "hf")),
        ({"API_BASE_URL": THEIRS, "HF_TOKEN": ""}, ("b", THEIRS, "")),
        ({"OPENAI_BASE_URL": OWN}, ("b", OWN, "sk")),
        ({"OPENAI_BASE_URL": OWN, "OPENAI_API_KEY": ""}, ("b", OWN, "")),
        ({"HF_TOKEN": ""}, ("b", OPENAI, "sk")),
        ({"NITLESS_MODEL": "a", "API_BASE_URL": THEIRS}, ("a", OPENAI, "sk")),
        ({"HF_TOKEN": "", "OPENAI_API_KEY": ""}, None),
        ({"MODEL_NAME": ""}, None),
    ],
)
def test_a_key_goes_only_with_its_own_address(variables, expected):
    usual = {"MODEL_NAME": "b", "HF_TOKEN": "hf", "OPENAI_API_KEY": "sk", "ENV_BASE_URL": OWN}

    player = ModelPlayer.from_environment(usual | variables)

    endpoint = player and player.endpoint
    assert (endpoint and (endpoint.model, endpoint.base_url, endpoint.key)) == expected


def test_a_refused_token_is_called_by_its_own_name(run, model):
    model.replies["issues"] = Response({}, 401)
    address = model.environment["OPENAI_BASE_URL"]

    done = run(MODEL_NAME="scripted", HF_TOKEN="hf_secret", API_BASE_URL=address)

    assert "check HF_TOKEN" in done.stderr and "hf_secret" not in done.stdout + done.stderr


def test_the_other_variables_may_come_from_a_file(run, model, tmp_path):
    address = model.environment["OPENAI_BASE_URL"]
    (tmp_path / "env").write_text(f"MODEL_NAME=scripted\nAPI_BASE_URL={address}\n")

    assert lines(run("--env-file", tmp_path / "env"))[0].endswith("model=scripted")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "--task", "nope"], "there are lint-fix"),
        (["run", "--task", "a", "--task-id", "b"], "give one"),
        (["run", "--url", "localhost:7860"], "http or https"),
        (["run", "--max-steps", "9"], "--max-steps"),
        (["serve", "--data", "missing.json"], "Cannot read missing.json"),
    ],
)
def test_bad_usage_is_refused(tmp_path, arguments, said):
    assert said in refusal(nitless(tmp_path, "env", *arguments))
