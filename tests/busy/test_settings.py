"""Settings from the operator, the organisation, the repository and its paths."""

from tests.app.service import propose
from tests.busy.team import GREEN, RED
from tests.cli.support import nitless
from tests.github.samples import BROKEN, FIXABLE


def share(team, settings, private=False):
    return team.hub.create_repo("acme/.github", {".nitless.toml": settings}, private)


def test_the_repository_and_its_paths_lie_over_the_organisation(team):
    share(team, 'fail_on = "medium"\nexclude = "vendor/"\nmode = "summary"')
    team.configure(
        'mode = "threads"\nexclude = "old/"\n'
        '[[paths]]\nmatch = "labs/"\nfail_on = "never"\ndisable = "is-literal"'
    )
    files = dict.fromkeys(("vendor/a.py", "old/a.py", "labs/a.py"), BROKEN)

    pull, check = team.open(files | {"labs/paid.py": FIXABLE})
    assert (check.state, team.places(pull)) == (GREEN, [("labs/a.py", 2)])
    assert "acme/.github" in team.summary(pull)

    assert team.push(pull, {"paid.py": FIXABLE}).state == RED


def test_a_mistake_in_dot_github_fails_the_check_once_that_can_be_read(team):
    shared = share(team, 'fail_one = "high"', private=True)
    pull, check = team.open({"notes.md": "Later.\n"})
    assert check.state == GREEN

    if team.is_app:
        team.send(*team.installation.add(shared))
        team.forget_refusals()
    else:
        shared.private = False
    check = team.rerun(pull)

    assert (check.state, team.said(pull)) == (RED, [])
    assert all(word in check.text for word in ("acme/.github", "fail_one", "did you mean"))


def test_a_lock_outranks_every_layer_and_the_operators_defaults_lie_lowest(
    team, bot, model, tmp_path
):
    file = tmp_path / "operator.toml"
    file.write_text(
        'learn = false\nmode = "shadow"\nmax_comments = 0\n'
        '[locked]\nfail_on = "high"\nuse_model = false'
    )
    if team.is_app:
        team.operate(**model.environment, NITLESS_SETTINGS_FILE=str(file))
    else:
        team.operate(INPUT_FAIL_ON="high")
    share(team, 'mode = "threads"\nmax_comments = 0')
    team.configure(
        'max_comments = 5\nuse_model = true\n[[paths]]\nmatch = "*.py"\nfail_on = "never"'
    )

    pull, check = team.open()
    assert (check.state, len(team.threads(pull)), model.requests) == (RED, 1, [])
    assert ("the operator's defaults" in team.summary(pull)) == team.is_app

    variables = bot.environment | {"NITLESS_SETTINGS_FILE": str(file)}
    shown = nitless(tmp_path, "config", "show", "acme/shop", **variables).stdout
    assert {
        "learn = false # the operator's defaults",
        'mode = "threads" # .nitless.toml in acme/.github',
        "max_comments = 5 # .nitless.toml on main",
        "use_model = false # locked by the operator",
        "drafts = false # default",
    } <= {" ".join(line.split()) for line in shown.splitlines()}


def test_breaking_the_settings_gets_a_comment_and_only_mending_them_passes_afterwards(team):
    team.configure("max_comments = 5\n")
    pull, _ = team.open({".nitless.toml": 'max_comments = 5\nfail_one = "high"\ndrafts = true\n'})
    assert team.places(pull) == [(".nitless.toml", 2)]
    assert "did you mean 'fail_on'" in team.threads(pull)[0].body.replace("\\", "")
    pull.merge()

    mended = {".nitless.toml": 'fail_on = "high"\n'}
    pull, check = team.open(mended | {"cart.py": BROKEN})
    assert (check.state, "fail_one" in check.text, team.said(pull)) == (RED, True, [])

    pull = propose(team.repo, mended)
    check = team.announce(pull, "opened")
    assert (check.passes, team.send(*pull.enqueue()).passes) == (True, True)
    assert "mend the settings" in check.text
