"""The web application in this process, and clients of it."""

from fastapi.testclient import TestClient

from nitless.store.account_tables import Grant
from nitless_webhook.access.guard import COOKIE
from nitless_webhook.access.sign_ins import Audience, SignIns
from nitless_webhook.access.users import Users
from tests.app.service import Receiver

PASSWORD = "correct horse battery"


class Web(Receiver):
    def __init__(self, database, environment=None, wake=lambda _: None):
        super().__init__(environment or {}, database, wake)
        self.users, self.app = Users(database), self.web.app

    def stranger(self, **options):
        options = {"follow_redirects": False, "headers": {"Accept": "text/html"}} | options
        return TestClient(self.app, base_url="https://testserver", **options)

    def client_for(self, name, admin=False, grants=()):
        """A new user, logged in to the API and the pages. `grants` are ids of projects.

        The client follows no redirect, and its `csrf` is what a form must send.
        """
        self.users.add(name, PASSWORD, admin)
        user_id = self.users.named(name).id
        with self.database.transaction() as session:
            session.add_all(Grant(user_id=user_id, project_id=each) for each in grants)
        client, login = self.stranger(), {"username": name, "password": PASSWORD}
        token = client.post("/api/auth/login", json=login).json()["access_token"]
        client.headers["Authorization"] = f"Bearer {token}"
        cookie = client.post("/login", data=login).cookies[COOKIE]
        client.csrf = SignIns(self.site, Audience.DASHBOARD).caller_of(cookie).csrf
        return client
