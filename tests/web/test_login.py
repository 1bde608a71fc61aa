"""Logging in, tokens and cookies."""

import asyncio
import time

import httpx
import jwt
import pytest
from sqlalchemy import update

from nitless.store.account_tables import Allowance, SignIn, User
from nitless_webhook.access import sign_ins
from nitless_webhook.access.guard import COOKIE
from nitless_webhook.access.throttle import Limit
from nitless_webhook.access.users import Users
from nitless_webhook.database import Database
from tests.app.service import on_both_databases, rows
from tests.web.site import PASSWORD, Web

# Past the guard, there is nothing at these addresses.
API, PAGE = "/api/nothing", "/nothing"


def log_in(client, name="maya", password=PASSWORD):
    return client.post("/api/auth/login", json={"username": name, "password": password})


def is_accepted(web, token):
    headers = {"Authorization": f"Bearer {token}"}
    return {404: True, 401: False}[web.stranger().get(API, headers=headers).status_code]


def is_in(client):
    """To the API, and to the pages."""
    return client.get(API).status_code == 404, client.get(PAGE).status_code == 404


@pytest.fixture
def maya(web):
    web.users.add("maya", PASSWORD, is_admin=False)


def test_a_password_is_traded_for_a_token_that_expires(database, cheap_hashes):
    web = Web(database, {"NITLESS_TOKEN_MINUTES": "2"})
    web.users.add("Maya", PASSWORD, is_admin=False)
    reply = log_in(web.stranger(), " MAYA ").json()
    assert (reply["token_type"], reply["expires_in"]) == ("bearer", 120)
    token, (sign_in,) = reply["access_token"], rows(database, SignIn)
    claims = jwt.decode(token, sign_in.key, ["HS256"], audience="api")
    assert claims["exp"] == sign_in.expires_at <= time.time() + 120
    assert is_accepted(web, token)
    old = claims | {"exp": int(time.time()) - 1}
    assert not is_accepted(web, jwt.encode(old, sign_in.key, headers={"kid": sign_in.id}))


def test_there_is_no_default_account(web):
    assert log_in(web.stranger(), "admin", "admin").status_code == 401
    assert "nitless-server user add" in web.stranger().get("/login").text


def test_the_stored_hash_is_argon2id_at_full_cost(database):
    Users(database).add("maya", PASSWORD, is_admin=False)
    assert rows(database, User)[0].password_hash.startswith("$argon2id$v=19$m=65536,t=3,")


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(web, maya):
    replies = [log_in(web.stranger(), *each) for each in (("maya", "no"), ("nobody", PASSWORD))]
    assert {(reply.status_code, reply.text) for reply in replies} == {(401, replies[0].text)}


def test_an_accent_matches_however_it_is_composed(web):
    web.users.add("maya", "caf\u00e9 au lait, merci", is_admin=False)
    assert log_in(web.stranger(), password="cafe\u0301 au lait, merci").status_code == 200


@on_both_databases
def test_a_forged_token_is_refused(web, maya):
    token = log_in(web.stranger()).json()["access_token"]
    claims = jwt.decode(token, options={"verify_signature": False})
    own = {"kid": jwt.get_unverified_header(token)["kid"]}
    forged = [
        jwt.encode(claims, "k" * 32, headers=own),
        jwt.encode(claims, None, "none", headers=own),
        jwt.encode(claims, "k" * 32),
        jwt.encode(claims, "k" * 32, headers={"kid": "\0"}),
        token.rpartition(".")[0] + ".",
        "a.b.c",
        "",
    ]
    assert [is_accepted(web, each) for each in forged] == [False] * len(forged)


def test_another_servers_token_is_refused(web, maya, tmp_path):
    other = Web(Database(f"sqlite:///{tmp_path}/other.db"))
    other.users.add("maya", PASSWORD, is_admin=False)
    assert not is_accepted(web, log_in(other.stranger()).json()["access_token"])


def test_the_cookie_and_the_bearer_token_do_not_stand_in_for_each_other(web):
    client, crossed = web.client_for("maya"), web.stranger()
    crossed.headers["Authorization"] = f"Bearer {client.cookies[COOKIE]}"
    crossed.cookies[COOKIE] = client.headers.pop("Authorization").removeprefix("Bearer ")
    assert is_in(crossed) == (False, False)
    assert is_in(client) == (False, True)


@on_both_databases
def test_tokens_die_with_the_password_and_with_the_user(web):
    maya, omar, other = map(web.client_for, ("maya", "omar", "other"))
    web.users.set_password("maya", PASSWORD)
    web.users.remove("omar")
    web.users.add("omar", PASSWORD, is_admin=True)
    assert is_in(maya) == is_in(omar) == (False, False)
    assert is_in(other) == (True, True)


def test_a_login_that_is_under_way_does_not_outlive_the_password(web, maya, monkeypatch):
    def matches_slowly(password, known, matches=sign_ins.matches):
        web.users.set_password("maya", "quite another password")
        return matches(password, known)

    monkeypatch.setattr(sign_ins, "matches", matches_slowly)
    assert log_in(web.stranger()).status_code == 401


def test_logging_out_ends_a_copy_of_the_cookie_too(web):
    client, copy = web.client_for("maya"), web.stranger()
    copy.cookies[COOKIE] = client.cookies[COOKIE]
    assert client.post("/logout", data={"csrf": client.csrf}).status_code == 303
    assert copy.get(PAGE).status_code == 303
    assert is_in(client) == (True, False)


@on_both_databases
def test_failed_logins_are_throttled_for_that_address_until_time_passes(web, maya):
    guesser, owner = web.stranger(client=("192.0.2.1", 1)), web.stranger(client=("192.0.2.2", 1))
    assert [log_in(guesser, password="no").status_code for _ in range(6)] == [401] * 5 + [429]
    refused = guesser.post("/login", data={"username": "maya", "password": PASSWORD})
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 300
    assert [log_in(owner).status_code for _ in range(7)] == [200] * 7
    with web.database.transaction() as session:
        session.execute(update(Allowance).values(resets_at=0))
    assert log_in(guesser).status_code == 200


def test_many_names_from_one_address_and_many_addresses_on_one_name_are_throttled(web):
    one = web.stranger()
    assert [log_in(one, f"user{n}").status_code for n in range(31)] == [401] * 30 + [429]
    many = [web.stranger(client=(f"192.0.2.{n}", 1)) for n in range(51)]
    assert [log_in(each).status_code for each in many] == [401] * 50 + [429]


def test_one_ipv6_network_counts_as_one_address_but_ipv4_through_it_does_not(web):
    def guesses(form):
        clients = (web.stranger(client=(form.format(n), 1)) for n in range(1, 7))
        return [log_in(each).status_code for each in clients]

    assert guesses("2001:db8::{}") == [401] * 5 + [429]
    assert guesses("::ffff:192.0.2.{}") == [401] * 6


def test_right_passwords_are_limited_too(web, maya, monkeypatch):
    monkeypatch.setattr(sign_ins, "_ISSUED", Limit("logins", 2, 5))
    assert [log_in(web.stranger()).status_code for _ in range(3)] == [200, 200, 429]
    assert len(rows(web.database, SignIn)) == 2


@on_both_databases
def test_guesses_that_arrive_together_are_all_counted(web, maya):
    async def guess():
        transport = httpx.ASGITransport(web.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://testserver") as client:
            return await asyncio.gather(*(log_in(client, password="no") for _ in range(12)))

    assert sorted(reply.status_code for reply in asyncio.run(guess())) == [401] * 5 + [429] * 7


@pytest.mark.parametrize(
    ("origin", "is_secure"), [("https://testserver", True), ("http://127.0.0.1:8000", False)]
)
def test_the_cookie_is_secure_except_on_loopback(web, maya, origin, is_secure):
    headers = {"Origin": origin, "Sec-Fetch-Site": "same-origin"}
    form = {"username": "maya", "password": PASSWORD}
    cookie = web.stranger().post("/login", data=form, headers=headers).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert ("Secure" in cookie.split("; ")) == is_secure


def test_plain_http_to_another_machine_is_told_why_it_cannot_log_in(web, maya):
    form = {"username": "maya", "password": PASSWORD}
    reply = web.stranger().post("/login", data=form, headers={"Origin": "http://testserver"})
    assert "needs HTTPS" in reply.text
    assert not reply.cookies


def test_a_login_leads_back_to_the_page_that_was_wanted_and_nowhere_else(web, maya):
    assert web.stranger().get("/a?b=1").headers["location"] == "/login?next=%2Fa%3Fb%3D1"

    def after(wanted):
        form = {"username": "maya", "password": PASSWORD, "next": wanted}
        return web.stranger().post("/login", data=form).headers["location"]

    assert after("/a?b=1") == "/a?b=1"
    foreign = ["//example.com", "/\\example.com", "/\t/example.com", "https://example.com", ""]
    assert set(map(after, foreign)) == {"/"}


def test_a_wrong_password_keeps_the_name_as_text(web):
    reply = web.stranger().post("/login", data={"username": '"><b>', "password": PASSWORD})
    assert reply.status_code == 401
    assert 'value="&#34;&gt;&lt;b&gt;"' in reply.text
    assert PASSWORD not in reply.text
