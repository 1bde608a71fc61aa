"""What `nitless init` takes from the install and from the repository."""

import json
import re
import tomllib
from types import SimpleNamespace

import pytest

from tests.cli.support import nitless
from tests.project import Project
from tests.settings.support import OURS

WORKFLOW = ".github/workflows/nitless.yml"
COMMIT = "a" * 40
PLACEHOLDER = "OWNER/nitless@main"


@pytest.fixture
def address(project, monkeypatch):
    """The Action that the workflow uses, given what pip recorded of the install."""

    def written(record, **variables):
        install = SimpleNamespace(read_text=lambda _: record and json.dumps(record))
        monkeypatch.setattr("nitless.cli.init.distribution", lambda _: install)
        said = nitless(project.directory, "init", **variables).stdout
        (used,) = set(re.findall(r"uses: (.*)", (project.directory / WORKFLOW).read_text()))
        assert (f"replace {PLACEHOLDER}" in said) == (used == PLACEHOLDER)
        return used

    return written


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/acme/nitless.git", f"acme/nitless@{COMMIT}"),
        ("ssh://git@github.com/acme/reviewer", f"acme/reviewer@{COMMIT}"),
        ("https://example.invalid/acme/nitless", PLACEHOLDER),
        ("file:///gone/nitless", PLACEHOLDER),
    ],
)
def test_an_install_from_git_pins_its_commit(address, url, expected):
    assert address({"url": url, "vcs_info": {"commit_id": COMMIT}}) == expected


def test_an_install_from_an_index_leaves_the_address_to_fill_in(address):
    assert address(None) == PLACEHOLDER


def test_an_install_from_a_clone_uses_its_origin_on_the_configured_host(address, tmp_path):
    clone = Project(tmp_path / "my clone")
    clone.git("remote", "add", "origin", "git@git.example.invalid:acme/nitless.git")
    record = {"url": clone.directory.as_uri()}
    assert address(record, GITHUB_SERVER_URL="https://git.example.invalid") == "acme/nitless@main"


def test_the_repositorys_own_folders_are_offered_but_not_excluded(project):
    paths = [
        "shop/migrations/a.py",
        "alembic/versions/a.py",
        "docs/migrations/a.md",
        "generated.py",
    ]
    project.write(dict.fromkeys([*paths, 'odd"/migrations/a.py'], ""))
    nitless(project.directory, "init")
    text = (project.directory / OURS).read_text()
    assert tomllib.loads(text) == {}
    offered = tomllib.loads(text.replace("# exclude", "exclude"))
    assert offered == {"exclude": ["/alembic/versions/", "/shop/migrations/"]}


@pytest.mark.parametrize(
    "used", ["acme/nitless@v1", "acme/.github/.github/workflows/nitless.yml@v1"]
)
def test_no_second_workflow_is_written(project, used):
    project.write({".github/workflows/review.yaml": f"steps:\n  - uses: {used}\n"})
    assert "Kept .github/workflows/review.yaml" in nitless(project.directory, "init").stdout
    assert not (project.directory / WORKFLOW).exists()


def test_nothing_is_written_through_a_dangling_link(project, tmp_path):
    (project.directory / OURS).symlink_to(tmp_path / "elsewhere")
    assert f"Kept {OURS}" in nitless(project.directory, "init").stdout
    assert not (tmp_path / "elsewhere").exists()
