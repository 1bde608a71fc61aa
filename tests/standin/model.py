"""A stand-in for an OpenAI-compatible server, whose replies a test scripts."""

import json

from .server import Server
from .wire import Response


def defect(path, line, quote, **fields):
    """A well-formed defect, as the model is asked to write one."""
    return {
        "path": path,
        "line": line,
        "quote": quote,
        "removed": "",
        "failing_input": "With 250 orders and `size=100`, this fetches 200.",
        "cause": "The division rounds down.",
        "consequence": "The last partial page is no longer exported.",
        "affects": [],
        "category": "bug",
        "severity": "high",
        "confidence": "high",
    } | fields


def completion(content, finish_reason="stop", refusal=None, usage=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Response({"object": "chat.completion", "choices": [choice], "usage": usage})


class ModelStandIn:
    """Each agent's reply is a value to send as JSON, or a function from the prompt to one.

    A `Response` is sent as it is. `intercept`, given a request's body, may answer in their place.
    """

    def __init__(self):
        self.replies = {
            "defects": {"defects": [], "resolved": []},
            "fixes": {"fixes": []},
            "proof": {"proof": {"test": None}},
            "answer": {"answer": "Yes."},
        }
        self.intercept = lambda body: None
        # As (agent, body).
        self.requests = []
        self.queries = []

    def __enter__(self):
        self._server = Server(self._answer)
        self.environment = {
            "NITLESS_MODEL": "scripted",
            "OPENAI_BASE_URL": f"{self._server.url}/v1",
        }
        return self

    def __exit__(self, *_):
        self._server.stop()
        if self._server.crashes:
            raise RuntimeError("the scripted model crashed") from self._server.crashes[0]

    def finds(self, *defects, resolved=()):
        self.replies["defects"] = {"defects": list(defects), "resolved": list(resolved)}

    def prompts(self, agent=None):
        """The user messages, of all agents or of one."""
        return [b["messages"][-1]["content"] for a, b in self.requests if agent in (None, a)]

    def _answer(self, request):
        if request.path != "/v1/chat/completions":
            return Response({"error": {"message": "Invalid URL"}}, 404)
        self.queries.append(request.query)
        body = request.body
        system, user = (message["content"] for message in body["messages"])
        agent = next(name for name in self.replies if f'{{"{name}":' in system)
        self.requests.append((agent, body))
        reply = self.intercept(body) or self.replies[agent]
        reply = reply(user) if callable(reply) else reply
        return reply if isinstance(reply, Response) else completion(json.dumps(reply))
