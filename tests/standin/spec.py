"""Checks of recorded traffic against GitHub's published descriptions of its APIs.

`rest-subset.json` and `schema.graphql` are not part of the project. They are read from the folder
that GITHUB_SPECS_DIR names, by default `../shared/github` from the checkout.
"""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import graphql
import pytest
from jsonschema import Draft4Validator

from .rest import BY_ID
from .rest.routing import template_pattern
from .wire import Request

_CHECKOUT = Path(__file__).resolve().parents[2]
_GRAPHQL_PATHS = ("/graphql", "/api/graphql")


def rest_description() -> dict:
    return _load_rest(_spec_file("rest-subset.json"))


def example_webhooks() -> list[Path]:
    return sorted(_spec_file("rest-subset.json").with_name("webhooks").glob("*.json"))


def graphql_schema() -> graphql.GraphQLSchema:
    return _load_graphql(_spec_file("schema.graphql"))


def check_requests(requests: Iterable[Request]) -> None:
    """Assert that each request is a described REST operation or a valid GraphQL query."""
    rest_description()  # Skip or fail alike whether or not there is anything to check.
    problems = [
        f"{request.method} {request.path}: {problem}"
        for request in requests
        for problem in (
            _graphql_problems(request)
            if request.path in _GRAPHQL_PATHS
            else _rest_problems(request)
        )
    ]
    if problems:
        raise AssertionError("\n".join(["requests that GitHub does not describe:", *problems]))


def find_operation(request: Request) -> dict | None:
    path = BY_ID.sub("/repos/owner/repo", request.path.removeprefix("/api/v3"))
    paths = rest_description()["paths"]
    # Longest first, or `/commits/{ref}` would swallow `/commits/{ref}/check-runs`.
    for template in sorted(paths, key=len, reverse=True):
        if request.method.lower() in paths[template] and template_pattern(template).fullmatch(path):
            return paths[template][request.method.lower()]
    return None


def dereference(node: dict) -> dict:
    while "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        node = rest_description()["components"][section][name]
    return node


def schema_problems(value: Any, schema: dict) -> list[str]:
    validator = Draft4Validator({**schema, "components": rest_description()["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def _rest_problems(request: Request) -> Iterator[str]:
    operation = find_operation(request)
    if operation is None:
        yield "no such operation"
        return
    parameters = map(dereference, operation.get("parameters", []))
    known = {p["name"]: p["schema"] for p in parameters if p["in"] == "query"}
    for name, text in request.query.items():
        if name not in known:
            yield f"unknown query parameter {name}"
            continue
        numeric = known[name].get("type") == "integer" and text.isdecimal()
        for problem in schema_problems(int(text) if numeric else text, known[name]):
            yield f"query parameter {name}: {problem}"
    described = operation.get("requestBody")
    if described is None:
        if request.body is not None:
            yield "the operation takes no body"
    elif request.body is not None or described.get("required"):
        schema = described["content"]["application/json"]["schema"]
        yield from schema_problems(request.body, schema)
        yield from _unknown_fields(request.body, schema)


def _unknown_fields(value: Any, schema: dict) -> Iterator[str]:
    """The schemas allow extra fields, but GitHub does not act on them."""
    schema = dereference(schema)
    if isinstance(value, list):
        for item in value:
            yield from _unknown_fields(item, schema.get("items", {}))
    elif isinstance(value, dict) and "properties" in schema:
        for name, inner in value.items():
            if name in schema["properties"]:
                yield from _unknown_fields(inner, schema["properties"][name])
            else:
                yield f"unknown body field {name}"


def _graphql_problems(request: Request) -> list[str]:
    if request.method != "POST" or not isinstance(request.body, dict):
        return ["not a POST of a JSON object"]
    try:
        document = graphql.parse(request.body.get("query", ""))
    except graphql.GraphQLError as error:
        return [error.message]
    return [error.message for error in graphql.validate(graphql_schema(), document)]


def _spec_file(name: str) -> Path:
    path = _CHECKOUT / (os.environ.get("GITHUB_SPECS_DIR") or "../shared/github") / name
    if not path.is_file():
        reason = f"{path} is missing; set GITHUB_SPECS_DIR to the folder that holds {name}"
        if os.environ.get("GITHUB_SPECS_DIR"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


@cache
def _load_rest(path: Path) -> dict:
    description = json.loads(path.read_text(encoding="utf-8"))
    # GitHub sends these as null on outdated comments, whatever its description says.
    for name in ("review-comment", "pull-request-review-comment"):
        for field in ("line", "position"):
            description["components"]["schemas"][name]["properties"][field]["nullable"] = True
    # Described as a user and an enterprise at once, but GitHub sends one or the other.
    account = description["components"]["schemas"]["installation"]["properties"]["account"]
    if "allOf" in account:
        account["anyOf"] = account.pop("allOf")
    # The subset leaves this one out. It answers as the lookup by repository does.
    paths = description["paths"]
    responses = paths["/repos/{owner}/{repo}/installation"]["get"]["responses"]
    paths.setdefault("/app/installations/{installation_id}", {"get": {"responses": responses}})
    return _convert_nullable(description)


def _convert_nullable(node: Any) -> Any:
    """JSON Schema validators ignore OpenAPI 3.0's `nullable`."""
    if isinstance(node, list):
        return [_convert_nullable(item) for item in node]
    if not isinstance(node, dict):
        return node
    converted = {key: _convert_nullable(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, converted]} if node.get("nullable") is True else converted


@cache
def _load_graphql(path: Path) -> graphql.GraphQLSchema:
    # GitHub's schema breaks several of graphql-core's validity rules.
    document = graphql.parse(path.read_text(encoding="utf-8"), no_location=True)
    return graphql.build_ast_schema(document, assume_valid=True)
