"""Programs that are more than one quiet file."""

import sys

import pytest

import nitless
from tests.debug.support import MEAN, MENDED, RENAME, verdicts

pytestmark = pytest.mark.slow


def test_neighbours_are_importable_and_shown_to_the_model_but_secrets_are_not(desk):
    desk.write("sizes.py", "WIDTH = 2\n")
    desk.write(".env", "TOKEN=planted\n")
    desk.write("main.py", "import os, sizes\nprint(os.listdir())\nprint(sizes.WIDE)\n")
    desk.offers(("WIDE", "WIDTH"))

    assert desk.debug("main.py")["status"] == "fixed"
    prompt = desk.model.prompts("cause")[0]
    assert "WIDTH = 2" in prompt
    assert "'sizes.py'" in prompt
    assert ".env" not in prompt


def test_a_secret_that_it_prints_is_masked_and_its_line_can_still_be_mended(desk):
    desk.write("a.py", "PASSWORD = 'hunter2-Zx81q' * 1\nint(PASSWORD[:20])\n")
    desk.offers(("* 1", "and '1'"))

    result = desk.debug("a.py")

    assert result["fixed_code"].startswith("PASSWORD = 'hunter2-Zx81q' and '1'\n")
    assert "hunter2" not in "".join([*desk.model.prompts(), result["error_output"]])


@pytest.mark.parametrize("argument", ["data.txt", "{}/data.txt"])
def test_an_argument_that_names_a_file_finds_its_copy(desk, argument):
    desk.write("data.txt", "1")
    desk.write("tools/a.py", "import sys\nopen(sys.argv[1])\n")

    assert desk.debug("tools/a.py", arguments=[argument.format(desk.folder)])["status"] == "clean"


def test_one_that_cannot_be_copied_is_named(desk):
    desk.write("a.py", MENDED)

    with pytest.raises(nitless.NitlessError, match="put a copy beside the program"):
        desk.debug("a.py", arguments=[str(desk.write("../far.txt", "1"))])


def test_in_the_home_folder_only_what_it_names_is_copied(desk, monkeypatch):
    monkeypatch.setenv("HOME", str(desk.folder))
    for name in ("go/x", "Documents/tax.txt", "data.txt", "sizes.py"):
        desk.write(name, "")
    listing = "import os, sizes  \n# Documents\nopen('data.txt')\nexit(str(sorted(os.listdir())))\n"
    desk.write("a.py", listing)

    assert "_', 'a.py', 'data.txt', 'sizes.py']" in desk.debug("a.py")["error_output"]


def test_a_module_with_relative_imports_runs_in_its_package(desk):
    desk.write("shop/__init__.py", "")
    desk.write("shop/sizes.py", "WIDTH = 2\n")
    desk.write("shop/main.py", "from .sizes import WIDTH\nprint(WIDE)\n")
    desk.offers(("WIDE", "WIDTH"))

    result = desk.debug("shop/main.py")

    assert "NameError" in result["error_output"]
    assert result["status"] == "fixed"


def test_what_a_program_writes_stays_in_its_copy(desk):
    data = desk.write("data.txt", "kept")
    desk.write("main.py", "assert open('data.txt').read() == 'kept'\nopen('data.txt', 'w')\n")

    assert desk.debug("main.py")["status"] == "clean"
    assert data.read_text() == "kept"


def test_a_program_that_waits_for_input_is_not_rewritten(desk):
    desk.write("ask.py", "print(int(input('Age? ')) + 1)\n")

    result = desk.debug("ask.py")

    assert result["status"] == "failed"
    assert "--input" in result["explanation"]
    assert not desk.model.requests
    assert desk.debug("ask.py", stdin=b"7\n")["status"] == "clean"


def test_a_program_that_needs_arguments_is_not_rewritten(desk):
    parser = "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()\n"
    desk.write("args.py", parser)

    assert "needs arguments" in desk.debug("args.py")["explanation"]
    assert not desk.model.requests
    assert desk.debug("args.py", arguments=["a b; $(c)"])["status"] == "clean"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("open('.settings.json')", "`.settings.json`, which is hidden"),
        ("os.environ['APP_MODE']", "--set APP_MODE=VALUE"),
        ("open(sys.argv[1])", "needs arguments"),
        ("raise OSError(101, os.strerror(101))", "needs the network"),
    ],
)
def test_what_fails_only_in_the_sandbox_is_not_rewritten(desk, monkeypatch, line, reason):
    monkeypatch.setenv("APP_MODE", "quick")
    desk.write(".settings.json", "{}")
    desk.write("a.py", f"import os, sys\n{line}\n")

    result = desk.debug("a.py")

    assert (result["status"], desk.model.requests) == ("failed", [])
    assert reason in result["explanation"]


def test_a_variable_can_be_given_and_a_secret_one_is_masked(desk):
    desk.write("a.py", "import os\nexit(os.environ['MODE'] + ' ' + os.environ['DB_PASSWORD'])\n")

    done = desk.nitless("a.py", "--set", "MODE=a=b", "--set", "DB_PASSWORD=hunter2-Zx81q")

    assert "a=b [MASKED]" in done.stderr


def test_a_test_command_that_finds_no_tests_is_named(desk):
    desk.write("mean.py", MEAN)

    with pytest.raises(nitless.NitlessError, match="--test found no tests"):
        desk.debug("mean.py", test=f"{sys.executable} -m pytest -q absent")


@pytest.mark.parametrize(
    ("body", "seconds", "ending"),
    [("n", 2, "did not end within 2 s"), ("print('x' * 999)", 60, "printed over")],
)
def test_an_endless_program_is_stopped_and_repaired(desk, body, seconds, ending):
    desk.write("spin.py", f"n = 3\nwhile n:\n    {body}\n    n += 1\n")
    desk.offers(("+=", "-="))

    result = desk.debug("spin.py", timeout=seconds)

    assert ending in result["error_output"]
    assert result["status"] == "fixed"
    assert len(desk.model.prompts("cause")[0]) < 10_000


def test_the_users_tests_judge_the_copy_and_the_model_writes_none(desk):
    desk.write("mean.py", MEAN)
    desk.write("check.py", "from mean import mean\nassert mean([1, 5]) == 3\n")
    desk.offers(("len(value)", "min(values)"), RENAME)

    result = desk.debug("mean.py", test=f"python3 '{desk.folder}/check.py'")

    assert verdicts(result) == ["Your tests exited with code 1.", "It works."]
    assert (result["confidence_scores"], result["fixed_code"]) == ([60, 100], MENDED)
    assert not desk.model.prompts("code")


def test_a_server_is_judged_by_the_users_tests_alone(desk):
    serving = "import time\nPORT = 80 + 1\nif __name__ == '__main__':\n    time.sleep(99)\n"
    desk.write("serve.py", serving)
    desk.offers(("80 + 1", "80"))

    result = desk.debug(
        "serve.py", timeout=2, test="python3 -c 'import serve; 1 / (serve.PORT-81)'"
    )

    assert result["status"] == "fixed"


def test_a_test_command_that_does_not_exist_is_named(desk):
    desk.write("mean.py", MEAN)

    with pytest.raises(nitless.NitlessError, match=r"--test cannot start .*no-such-runner"):
        desk.debug("mean.py", test="no-such-runner -q")
