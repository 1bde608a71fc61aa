"""The model's findings over several pushes, remembered by GitHub alone."""

import hashlib

import pytest

from nitless.github.markers import SummaryMarker, ThreadMarker
from tests.github.fixtures import summary_of, threads
from tests.github.samples import EXPORT, LOST_PAGE, ROUNDS_DOWN, ROUNDS_UP, STILL_WRONG, STRICT
from tests.standin.limits import BODY_CHARACTERS
from tests.standin.model import defect

pytestmark = pytest.mark.slow

RATES = "def vat():\n    return 20\n"
FILES = {"export.py": EXPORT, "rates.py": RATES, "names.py": "def shop():\n    return 'Acme'\n"}


@pytest.fixture
def pull(bot, model, open_pull):
    """Reviewed once, with one thread."""
    pull = open_pull(FILES, STRICT)
    model.finds(LOST_PAGE)
    bot.on_push(pull)
    model.finds()
    model.requests.clear()
    return pull


def test_a_rerun_makes_no_model_call_and_stays_red(bot, model, pull):
    result = bot.on_push(pull)

    assert (result.exit_code, model.requests, bot.writes) == (1, [], [])
    assert len(bot.requests) <= 10


@pytest.mark.parametrize("is_forced", [False, True], ids=["a push", "a rebase and force-push"])
def test_a_one_line_change_sends_only_that_hunk(bot, model, pull, is_forced):
    files, first = {"rates.py": RATES.replace("20", "21")}, pull.head_sha
    if is_forced:
        pull.repo.commit("main", {"NEWS": "Moved on.\n"})
        pull.repo.commit(pull.branch, FILES | files, parent="main")
        pull.repo.git.run("prune")
        assert not pull.repo.git.resolve(first)

    result = bot.on_push(pull, None if is_forced else files)

    [prompt] = model.prompts()
    assert "return 21" in prompt
    assert not any(code in prompt for code in ("Acme", "rows += fetch(page)"))
    assert (result.exit_code, result.publication.new, result.publication.fixed) == (1, [], [])


def test_a_reworded_finding_on_a_neighbouring_line_is_not_new(bot, model, pull):
    below = "        rows += fetch(page + 0)"
    model.finds(defect("export.py", 4, below, consequence="Orders go missing."))

    result = bot.on_push(pull, {"export.py": STILL_WRONG.replace("(page)", "(page + 0)")})

    [thread] = threads(pull)
    assert (result.exit_code, result.publication.new, result.publication.fixed) == (1, [], [])
    assert f"[Orders go missing]({pull.html_url}#discussion_r{thread.id})" in summary_of(pull)


def test_a_finding_whose_line_is_mended_is_marked_fixed(bot, pull):
    result = bot.on_push(pull, {"export.py": EXPORT.replace(ROUNDS_DOWN, ROUNDS_UP)})

    assert threads(pull)[0].body.startswith(f"Fixed in `{pull.head_sha[:7]}`.")
    assert summary_of(pull).startswith("**Nitless: 0 open, 1 fixed**")
    assert result.exit_code == 0


def test_a_finding_mended_elsewhere_is_marked_fixed_if_the_model_says_so(bot, model, pull):
    [thread] = threads(pull)
    name = ThreadMarker.read(thread.body).fingerprint
    model.finds(resolved=[name])

    result = bot.on_push(
        pull,
        {"rates.py": f"{RATES}\n\ndef pad(export, n):\n    export(n + 99)\n"},
    )

    assert name in model.prompts("defects")[0]
    assert (thread.body[:8], result.exit_code) == ("Fixed in", 0)


def test_applying_the_suggestion_brings_no_new_comment(bot, model, open_pull):
    pull = open_pull({"export.py": EXPORT})
    fix = {"start_line": 3, "line": 3, "replaces": ROUNDS_DOWN, "replacement": ROUNDS_UP}
    model.finds(LOST_PAGE)
    model.replies["fixes"] = {"fixes": [{"id": 1, "candidates": [fix]}]}
    bot.on_push(pull)

    pull.apply_suggestions(threads(pull))
    model.finds(defect("export.py", 3, ROUNDS_UP, consequence="A size of 0 crashes."))
    result = bot.on_push(pull)

    [thread] = threads(pull)
    assert ROUNDS_UP in model.prompts("defects")[-1]
    assert (thread.body[:8], result.report.standing) == ("Fixed in", [])


def test_more_than_the_marker_can_remember_still_fits_in_a_comment(bot, model, open_pull):
    def noise(seed):
        return " ".join(hashlib.sha256(f"{seed}.{n}".encode()).hexdigest() for n in range(6))

    lines = [f"let limit{n} = {n};" for n in range(30)]
    files = {f"part{n}.js": "\n".join(lines) + "\n" + f"// {'filler ' * 40}\n" * 20 for n in "abc"}
    model.replies["defects"] = lambda prompt: {
        "defects": [
            defect(path, n, line, failing_input=noise(path + line), cause=noise(line + path))
            for path in files
            if f'<changed path="{path}"' in prompt
            for n, line in enumerate(lines, 1)
        ]
    }
    bot.use(model, NITLESS_CONTEXT_TOKENS="10000")
    pull = open_pull(files)

    first = bot.on_push(pull)
    bot.on_comment(pull, "maya", "/nitless pause")
    again = bot.on_comment(pull, "maya", "/nitless review")

    assert len(first.report.standing) == 90
    assert len(summary_of(pull)) <= BODY_CHARACTERS
    assert SummaryMarker.read(summary_of(pull)).memory != first.report.memory
    assert (again.publication.new, again.publication.fixed, len(threads(pull))) == ([], [], 10)


@pytest.mark.parametrize("mending", [{"run.sh": "true\n"}, {"backup.sh": "cp -r a b\n"}])
def test_a_deletions_finding_stands_until_its_user_changes_or_the_file_returns(
    bot, model, open_pull, mending
):
    base = {"backup.sh": "cp -r a b\n", "run.sh": "sh backup.sh\n"}
    pull = open_pull({"backup.sh": None}, base)
    model.finds(defect("run.sh", 1, "sh backup.sh"))
    assert len(bot.on_push(pull).report.findings) == 1
    model.finds()
    assert len(bot.on_push(pull, {"other.sh": "ls\n"}).report.findings) == 1
    assert bot.on_push(pull, mending).report.findings == ()
