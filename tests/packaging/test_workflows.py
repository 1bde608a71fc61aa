"""Our own workflows, the examples, action.yml and the manual, read without running them."""

import re
import shutil

import pytest
import yaml

from tests.project import run_program

from .support import ACTION, ROOT, linter, run, write

EXAMPLES = sorted((ROOT / "docs/examples").glob("*.yml"))
OWN = sorted((ROOT / ".github/workflows").glob("*.yml"))
PUBLISHED = "OWNER/nitless@main"
STEPS = ACTION["runs"]["steps"]
CALLER, REUSABLE = (ROOT / "docs/examples" / name for name in ("caller.yml", "reusable.yml"))
WITH_JOBS = [example for example in EXAMPLES if example != CALLER]


def parsed(example):
    return yaml.safe_load(example.read_text(encoding="utf-8"))


def actionlint(directory, workflow: str):
    """actionlint knows the inputs and outputs only of an action in the same repository."""
    assert PUBLISHED in workflow
    run("git", "init", "--quiet", directory)
    shutil.copy(ROOT / "action.yml", directory)
    write(directory / ".github/workflows/nitless.yml", workflow.replace(PUBLISHED, "./"))
    return run(linter("actionlint"), "-no-color", cwd=directory, check=False)


def test_the_examples_pass_actionlint_as_written():
    assert EXAMPLES
    done = run(linter("actionlint"), "-no-color", *EXAMPLES, check=False)

    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("example", WITH_JOBS, ids=lambda path: path.name)
def test_an_example_fits_the_action(tmp_path, example):
    done = actionlint(tmp_path, example.read_text(encoding="utf-8"))

    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("fail-on:", "fail_on:", 'input "fail_on" is not defined'),
        ("outputs.head", "outputs.sha", 'property "sha" is not defined'),
    ],
)
def test_a_wrong_name_would_be_caught(tmp_path, right, wrong, complaint):
    workflow = (ROOT / "docs/examples/review-sarif.yml").read_text(encoding="utf-8")

    assert complaint in actionlint(tmp_path, workflow.replace(right, wrong)).stdout


def test_the_scripts_of_the_action_pass_shellcheck(tmp_path):
    scripts = [write(tmp_path / step["id"], step["run"]) for step in STEPS if "run" in step]
    done = run(linter("shellcheck"), "--shell=sh", *scripts, check=False)

    assert done.returncode == 0, done.stdout + done.stderr


def test_no_expression_is_pasted_into_a_script():
    assert [step["id"] for step in STEPS if "${{" in step.get("run", "")] == []


def test_every_input_reaches_the_review_step_and_no_other():
    def receivers(name):
        return [step["id"] for step in STEPS if f"inputs.{name} " in str(step)]

    names = ACTION["inputs"].keys() - {"github-token"}
    variables = {f"INPUT_{n.upper().replace('-', '_')}": f"${{{{ inputs.{n} }}}}" for n in names}

    (review,) = (step for step in STEPS if step["id"] == "review")
    assert variables.items() <= review["env"].items()
    others = {name: receivers(name) for name in ACTION["inputs"] if receivers(name) != ["review"]}
    # The model's name decides whether there is anything to keep between runs.
    assert others == {"model": ["locate", "review"]}


def test_the_jobs_own_key_is_hidden_from_every_step_but_the_review():
    seeing = [step["id"] for step in STEPS if step["env"].get("OPENAI_API_KEY") != ""]

    assert seeing == ["review"]


@pytest.mark.parametrize("example", WITH_JOBS, ids=lambda path: path.name)
def test_a_comment_joins_the_reviews_group_only_once_it_is_known_to_call_for_one(example):
    workflow = parsed(example)
    command, review = workflow["jobs"]["command"], workflow["jobs"]["review"]

    # YAML 1.1 reads `on` as true.
    events = parsed(CALLER if example == REUSABLE else example)[True]
    assert {"issue_comment", "pull_request_review_comment", "merge_group"} < events.keys()
    assert "concurrency" not in workflow.keys() | command.keys()
    assert command["if"].startswith("contains(github.event.comment.body, '/nitless') &&")
    assert command["steps"][0]["with"]["defer-review"] is True
    assert "(!github.event.comment || needs.command.outputs.review == 'true')" in review["if"]
    assert review["concurrency"] == {
        "group": "nitless-${{ github.event.pull_request.number || github.event.issue.number"
        " || github.sha }}",
        "cancel-in-progress": "${{ github.event.action == 'synchronize' }}",
    }


@pytest.mark.parametrize(("secret", "fits"), [("OPENAI_API_KEY", True), ("MODEL_KEY", False)])
def test_the_caller_fits_the_reusable_workflow(tmp_path, secret, fits):
    address = parsed(CALLER)["jobs"]["nitless"]["uses"]
    caller = CALLER.read_text(encoding="utf-8").replace(address, "./.github/workflows/nitless.yml")
    write(tmp_path / ".github/workflows/caller.yml", caller.replace("OPENAI_API_KEY", secret))
    done = actionlint(tmp_path, REUSABLE.read_text(encoding="utf-8"))

    assert (done.returncode == 0) == fits, done.stdout + done.stderr
    assert parsed(CALLER)["permissions"] == parsed(REUSABLE)["permissions"]


def test_other_actions_are_pinned_to_a_commit():
    steps = [
        *STEPS,
        *(s for file in OWN for j in parsed(file)["jobs"].values() for s in j["steps"]),
    ]
    used = {step["uses"] for step in steps if "uses" in step} - {"./"}

    assert [name for name in used if not re.search(r"@[0-9a-f]{40}$", name)] == []


def test_the_manual_shows_the_basic_example_and_every_input_and_output():
    manual = (ROOT / "docs/action.md").read_text(encoding="utf-8")

    assert (ROOT / "docs/examples/review.yml").read_text(encoding="utf-8") in manual
    names = [*ACTION["inputs"], *ACTION["outputs"]]
    assert [name for name in names if f"| `{name}` |" not in manual] == []


def test_our_own_workflows_pass_actionlint():
    assert [file.name for file in OWN] == ["ci.yml", "nitless.yml"]
    done = run(linter("actionlint"), "-no-color", *OWN, cwd=ROOT, check=False)

    assert done.returncode == 0, done.stdout + done.stderr


def test_our_own_workflows_and_the_action_pass_zizmor():
    done = run_program("zizmor", "--offline", "--strict-collection", *OWN, ROOT / "action.yml")

    assert done.returncode == 0, done.stdout + done.stderr


def test_we_are_reviewed_by_the_default_branchs_code_alone():
    workflow = parsed(ROOT / ".github/workflows/nitless.yml")

    assert ("pull_request" in workflow[True], workflow["permissions"]) == (False, {})
    for job in workflow["jobs"].values():
        checkout, action = job["steps"]
        assert checkout["with"] == {
            "ref": "${{ github.event.repository.default_branch }}",
            "persist-credentials": False,
        }
        assert action["uses"] == "./"
        assert job["permissions"] == {"contents": "read", "pull-requests": "write"}
