"""A signed-in user who reads the API."""

from nitless_webhook.access.caller import Caller

ADMIN = Caller(1, "ada", True)


class Reader:
    def __init__(self, web, name, **options):
        self.client = web.client_for(name, **options)

    def get(self, path, **query):
        return self.client.get(f"/api/{path}", params=query).raise_for_status().json()

    def items(self, path, **query):
        return self.get(path, **query)["items"]
