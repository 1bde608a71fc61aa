"""Both Gymnasium environments."""

import subprocess
import sys

import gymnasium
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from nitless.env import CodeAnalysisEnv, CodeReviewEnv
from nitless.env.catalog import generate
from nitless.errors import InputError
from tests.env.own import BY_LINE, FREE_TEXT, ISSUE, VAGUE, task_file, true_action
from tests.env.test_task_files import comment, exported

ANALYSIS, REVIEW = "nitless/CodeAnalysis-v0", "nitless/CodeReview-v0"
TOTAL = FREE_TEXT[1]
HALF = {"identified_issues": TOTAL["expected_issues"][0], "suggested_fixes": ""}


@pytest.fixture
def data(tmp_path):
    return task_file(tmp_path, *FREE_TEXT, BY_LINE)


@pytest.fixture
def env(data):
    env = CodeAnalysisEnv(data_path=str(data))
    env.reset(options={"task_id": "total"})
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [ANALYSIS, REVIEW])
@pytest.mark.parametrize("is_own", [True, False])
def test_gymnasiums_checker_passes_without_a_warning(tmp_path, name, is_own):
    assert not BY_LINE["code_input"].isascii()

    env = gymnasium.make(name, data_path=task_file(tmp_path, BY_LINE) if is_own else None)

    check_env(env.unwrapped)


def test_an_observation_has_the_task_and_the_last_answer_but_not_the_key(env):
    observation, *_ = env.step({"identified_issues": ["é", "b"], "suggested_fixes": "c"})

    assert observation in env.observation_space
    assert observation == {
        **{key: value for key, value in TOTAL.items() if not key.startswith("expected")},
        **{"steps_taken": 1, "previous_issues": "é\nb", "previous_fixes": "c"},
    }


def test_later_steps_pay_only_for_improvement_and_the_third_is_the_last(env):
    steps = [env.step(action)[1:4] for action in (HALF, {}, HALF)]

    assert steps == [(0.5, False, False), (0, False, False), (0, False, True)]
    with pytest.raises(ResetNeeded):
        env.step(HALF)


def test_a_perfect_score_ends_the_episode(env):
    env.step(HALF)

    assert env.step(true_action(TOTAL))[1:] == (
        *(0.5, True, False),
        {"score": 1, "cumulative_reward": 1},
    )


@pytest.mark.parametrize(
    "action",
    ["text", {"issues": ""}, {"identified_issues": [1]}, {"suggested_fixes": "x" * 100_001}],
)
def test_a_malformed_action_changes_nothing(env, action):
    with pytest.raises(InputError):
        env.step(action)

    assert env.step(HALF)[0]["steps_taken"] == 1


def test_the_reward_is_replaceable(data):
    class Subclass(CodeAnalysisEnv):
        def compute_reward(self, task, action):
            return super().compute_reward(task, action) / 2

    def by_name(task, action):
        return 0.75 * (task["task_id"] == "total" and action == HALF)

    envs = [Subclass(data), gymnasium.make(ANALYSIS, data_path=data, compute_reward=by_name)]
    for env in envs:
        env.reset(options={"task_id": "total"})

    assert [env.step(HALF)[1] for env in envs] == [0.25, 0.75]


def test_a_seed_decides_which_tasks_follow(env):
    def drawn(seed):
        return [env.reset(seed=each)[0]["task_id"] for each in (seed, *[None] * 8)]

    assert drawn(1) == drawn(1) != drawn(2)
    assert len(set(drawn(1))) > 2


def test_a_seed_gives_the_same_generated_task_as_elsewhere():
    env, task = gymnasium.make(REVIEW, task_id="bug-detect"), generate("bug-detect", 7)

    assert env.reset(seed=7)[0]["code"] == task.code
    assert env.step({"issues": [dict(issue) for issue in task.answer]})[1:4] == (1, True, False)
    assert env.reset()[0]["code"] != task.code


def test_issues_on_lines_earn_their_parts(data):
    env = CodeReviewEnv(data, task_id="sum", max_steps=2)
    env.reset()

    with pytest.raises(InputError, match=r"issues\[0\]\.line"):
        env.step({"issues": [ISSUE | {"line": 0}]})
    assert env.step({"issues": [VAGUE]})[1:4] == (0.4, False, False)
    assert env.step({"issues": [ISSUE | {"suggestion": None}]})[1:4] == (0.3, False, True)


def test_a_task_that_cannot_be_played_is_named(data, env):
    with pytest.raises(InputError, match="no task 'nope'"):
        env.reset(options={"task_id": "nope"})
    with pytest.raises(InputError, match="'users' has no lines"):
        CodeReviewEnv(data, task_id="users")


def test_free_text_tasks_are_not_drawn_for_answers_by_line(data):
    env = CodeReviewEnv(data)

    assert {env.reset(seed=seed)[0]["task_id"] for seed in range(20)} == {"sum"}


@pytest.mark.parametrize("score", [None, "0.5", 1.5, float("nan")])
def test_a_replaced_reward_that_is_no_score_is_named(data, score):
    env = CodeAnalysisEnv(data, compute_reward=lambda *_: score)
    env.reset()

    with pytest.raises(InputError, match="compute_reward gave"):
        env.step({"identified_issues": "", "suggested_fixes": ""})


def test_rows_left_out_of_an_export_are_warned_of(tmp_path):
    rows = comment("fixed", 41, "        seen = status\n"), comment("open", 42)
    (path := tmp_path / "team.jsonl").write_text(exported(*rows))

    with pytest.warns(UserWarning, match="Left out 1 of 2"):
        CodeAnalysisEnv(path)


VECTORS = [("sync", {}), ("async", {"context": "spawn"}), ("async", {"shared_memory": False})]


@pytest.mark.parametrize(("mode", "options"), VECTORS)
def test_a_vector_of_environments_gives_each_its_real_text(data, mode, options):
    envs = gymnasium.make_vec(ANALYSIS, 2, mode, options, data_path=data, task_id="total")
    try:
        first, _ = envs.reset(seed=0)
        action = {part: (texts[0], "é") for part, texts in true_action(TOTAL).items()}
        second, rewards, solved, _, _ = envs.step(action)
        third, *_ = envs.step(envs.action_space.sample())
    finally:
        envs.close()

    assert first["code_input"] == (TOTAL["code_input"],) * 2
    assert (first["previous_fixes"], second["previous_fixes"][1]) == (("", ""), "é")
    assert (list(rewards), list(solved)) == ([1, 0], [True, False])
    assert list(third["steps_taken"]) == [0, 2]


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("name", ["lint-fix", "security-audit"])
def test_fixes_are_checked_in_a_vector_of_environments(mode, name):
    tasks = [generate(name, seed) for seed in (3, 4)]
    envs = gymnasium.make_vec(REVIEW, 2, mode, task_id=name)
    try:
        seen, _ = envs.reset(seed=3)
        answers = tuple([dict(issue) for issue in task.answer] for task in tasks)
        rewards = envs.step({"issues": answers})[1]
    finally:
        envs.close()

    assert (seen["code"], list(rewards)) == (tuple(task.code for task in tasks), [1, 1])


def test_only_the_environments_and_the_server_need_the_extra():
    program = """
import sys
sys.modules.update(gymnasium=None, fastapi=None, numpy=None, uvicorn=None)
import nitless.env.playing.report, nitless.env.playing.model, nitless.env.probing.checking
try:
    from nitless.env import CodeAnalysisEnv
except ImportError as error:
    print(error)
from nitless.cli import main
sys.argv = ["nitless", "env", "serve"]
main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert done.returncode == 2, done.stderr
    assert all("pip install 'nitless[env]'" in said for said in (done.stdout, done.stderr))
