"""Which addresses the environment and a pull request's URL stand for. Nothing is contacted."""

import pytest

from nitless.errors import InputError
from nitless.github.host import Host, PullRef

CLOUD = ("https://github.com", "https://api.github.com", "https://api.github.com/graphql")
SERVER = tuple(f"https://git.example{path}" for path in ("", "/api/v3", "/api/graphql"))
RESIDENT = ("https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql")
ENTERPRISE = Host(*SERVER)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, CLOUD),
        ({"GITHUB_SERVER_URL": f"{SERVER[0]}/"}, SERVER),
        ({"GITHUB_API_URL": SERVER[1]}, SERVER),
        ({"GITHUB_SERVER_URL": RESIDENT[0]}, RESIDENT),
        ({"GITHUB_API_URL": RESIDENT[1]}, RESIDENT),
        ({"GITHUB_GRAPHQL_URL": SERVER[2]}, SERVER),
    ],
)
def test_one_address_gives_the_others(variables, expected):
    assert Host.from_environment(variables) == Host(*expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [("GITHUB_API_URL", "git.example"), ("GITHUB_TOKEN", "ghp_one\ntwo"), ("GITHUB_TOKEN", "é")],
)
def test_a_bad_variable_is_named_and_not_shown(name, value):
    with pytest.raises(InputError, match=name) as caught:
        Host.from_environment({name: value})

    assert value not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example/acme/shop.js/pull/12",
        " https://GIT.example:443/acme/shop.js/pull/12/files?w=1#diff ",
    ],
)
def test_a_url_as_copied_from_a_browser_names_its_pull_request(url):
    assert ENTERPRISE.pull_at(url) == PullRef("acme", "shop.js", 12)


@pytest.mark.parametrize(
    "origin",
    ["http://git.example", "https://git.example:8443", "https://git.example.other.example"],
)
def test_a_pull_request_on_another_scheme_port_or_host_is_refused(origin):
    with pytest.raises(InputError, match="the only host that gets the token"):
        ENTERPRISE.pull_at(f"{origin}/acme/shop/pull/1")


@pytest.mark.parametrize(
    "url",
    [
        "main",
        "https://git.example/acme/shop/issues/1",
        "https://git.example/acme/../pull/1",
        "https://git.example/acme/shop/pull/0",
        "https://git.example:port/acme/shop/pull/1",
        "https://other.example\\@git.example/acme/shop/pull/1",
    ],
)
def test_anything_else_is_not_a_pull_requests_url(url):
    with pytest.raises(InputError, match="is not a pull request's URL"):
        ENTERPRISE.pull_at(url)
