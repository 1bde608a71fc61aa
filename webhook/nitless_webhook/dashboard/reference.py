"""`/docs`: the OpenAPI description as a page."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from nitless_webhook.dashboard.rendering import render

_Schema = Mapping[str, Any]
_BOUNDS = {
    "minimum": "at least {:,.0f}",
    "maximum": "at most {:,.0f}",
    "maxLength": "at most {:,} characters",
    "maxItems": "at most {:,} items",
}


class _Term(NamedTuple):
    """One of the types that a value may have."""

    text: str
    # The shape that it names, if any.
    shape: str = ""


class _Field(NamedTuple):
    name: str
    terms: list[_Term]
    is_required: bool
    notes: str


class _Operation(NamedTuple):
    method: str
    path: str
    description: str
    parameters: list[_Field]
    body: list[_Term]
    answers: list[tuple[str, list[_Term]]]


def routes() -> APIRouter:
    router = APIRouter()

    @router.get("/docs")
    def reference(request: Request) -> Response:
        document, groups = request.app.openapi(), defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                groups[operation.get("tags", ["Other"])[0]].append(_read(method, path, operation))
        shapes = document["components"]["schemas"]
        described = {
            name: (shape.get("description", ""), _fields(shape))
            for name, shape in shapes.items()
            if "properties" in shape
        }
        choices = {name: shape["enum"] for name, shape in shapes.items() if "enum" in shape}
        return render(request, "reference.html", groups=groups, shapes=described, choices=choices)

    return router


def _read(method: str, path: str, operation: _Schema) -> _Operation:
    parameters = [
        _field(each["name"], each["schema"], each["required"])
        for each in operation.get("parameters", ())
    ]
    answers = [(status, _content(answer)) for status, answer in operation["responses"].items()]
    description, body = operation.get("description", ""), operation.get("requestBody", {})
    return _Operation(method.upper(), path, description, parameters, _content(body), answers)


def _content(message: _Schema) -> list[_Term]:
    return [
        term
        for kind, content in message.get("content", {}).items()
        for term in (_terms(content["schema"]) if kind == "application/json" else [_Term(kind)])
    ]


def _fields(shape: _Schema) -> list[_Field]:
    required = shape.get("required", ())
    return [_field(name, each, name in required) for name, each in shape["properties"].items()]


def _field(name: str, schema: _Schema, is_required: bool) -> _Field:
    facts = [
        wording.format(each[bound])
        for each in schema.get("anyOf", [schema])
        for bound, wording in _BOUNDS.items()
        if bound in each
    ]
    if schema.get("default") not in (None, "", []):
        facts.append(f"by default `{json.dumps(schema['default'])}`")
    notes = f"{schema.get('description', '')} ({', '.join(facts)})".removesuffix(" ()")
    return _Field(name, list(_terms(schema)), is_required, notes)


def _terms(schema: _Schema) -> Iterator[_Term]:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        yield _Term("any") if name == "JsonValue" else _Term(name, name)
    elif "anyOf" in schema:
        yield from (term for each in schema["anyOf"] for term in _terms(each))
    elif "enum" in schema or "const" in schema:
        yield from (_Term(json.dumps(each)) for each in schema.get("enum") or [schema["const"]])
    elif "items" in schema:
        yield from (_Term(f"list of {term.text}", term.shape) for term in _terms(schema["items"]))
    else:
        yield _Term(schema.get("format") or schema.get("type", "any"))
