"""Where request data enters: the request itself, and the parameters of views."""

import ast
import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cache

from nitless.finding import Place
from nitless.graders.flow.models import Models
from nitless.graders.flow.program import Definition, Module, Program
from nitless.graders.flow.routes import VERBS, Route, Routes
from nitless.graders.flow.values import (
    ANY_HARM,
    CLEAN,
    Harm,
    Origin,
    Reference,
    Shape,
    Value,
    either,
    from_origin,
    record,
)
from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import Function, parameters_of, statements

# No other kind of request has these.
_TELLING = frozenset(
    {"GET", "POST", "FILES", "COOKIES", "META", "args", "form", "get_json", "view_args"}
    | {"query_params", "path_params"}
)
_OTHERS = frozenset(
    {"values", "json", "data", "body", "files", "cookies", "headers", "stream", "get_data", "read"}
    | {"query_string", "receive_text", "receive_json", "receive_bytes", "referrer"}
)
# The server's own address begins these.
_OWN_URLS = ("path", "path_info", "full_path", "get_full_path", "url", "base_url")
_FRAMEWORKS = (b"flask", b"fastapi", b"starlette", b"quart", b"rest_framework", b"ninja")
# Most files of a Django project have nothing to do with requests.
_DJANGO_SIGNS = (b"request", b"Request", b"View")
_SIGNS = (
    re.compile(rf"request\.(?:{'|'.join(_TELLING)})\b".encode()),
    re.compile(rf"""@\w+\.(?:route|{"|".join(VERBS)})\(\s*["']/""".encode()),
)
_REQUEST_TYPE = re.compile(r"Request|\w*(Http|WSGI|ASGI)Request|WebSocket")
_VIEW_CLASS = re.compile(r"\w*(View|ViewSet|Resource)")
_RESPONDS = re.compile(r"\w{0,80}Response\w*|render|redirect")
# With no route to read, these are taken to have the usual converters.
_CONVERTED = re.compile(r"(\w*_)?(pk|id|uuid|slug|year|month|day|page)")


def has_web_sign(content: bytes) -> bool:
    return (
        any(word in content for word in _FRAMEWORKS)
        or (b"django" in content and any(word in content for word in _DJANGO_SIGNS))
        or any(sign.search(content) for sign in _SIGNS)
    )


def request_in(module: Module) -> Value:
    return Value(shape=Shape.REQUEST | (Shape.WEB if module.frameworks else Shape.PLAIN))


def attribute_of(value: Value, key: Hashable, place: Place) -> Value:
    """As `Value.part`, but some attributes of a request are where its data comes from."""
    if Shape.REQUEST in value.shape and key not in value.fields:
        data = from_origin(Origin(f"request.{key}"), place)
        if key in _TELLING or (Shape.WEB in value.shape and key in _OTHERS):
            # Django keeps only the last part of an upload's name.
            return data.without([Harm.PATH] if key == "FILES" else [])
        if Shape.WEB in value.shape and key in _OWN_URLS:
            return data.without([Harm.URL])
    if Shape.PATH in value.shape and key in ("name", "stem", "suffix"):
        return value.part(key).without([Harm.PATH])
    return value.part(key)


class Sources:
    def __init__(self, program: Program) -> None:
        self._routes, self.models = Routes(program), Models(program)
        self._called = cache(_names_called_in)

    def parameters(self, function: Definition, node: Function) -> dict[str, Value]:
        """What each holds when the framework is the caller."""
        module, owner = function.module, function.owner
        values = {each.arg: _plain(each, module) for each in parameters_of(node)}
        if owner and (first := next(iter(values), "")) in ("self", "cls"):
            values[first] = Value(made_by=Reference(module.path, owner.name))
        if owner and _is_view_class(owner) and "self" in values:
            from_url = _from_routes(self._routes.of(owner))
            unrouted = _unrouted(node, module, is_method=True)
            kwargs = record(dict(from_url.items())) if from_url else _unknown_kwargs(node, module)
            values["self"] = values["self"].with_field("kwargs", kwargs)
            if node.name in (*VERBS, "dispatch"):
                return values | _passed(from_url or unrouted, kwargs, node, module)
        is_django_view = next(iter(values), "") == "request" and len(values) > 1
        if not values:
            return values
        routes = self._routes.of(function) if node.decorator_list or not owner else []
        from_url = _from_routes(routes)
        if any(_binds_by_type(route, module) for route in routes):
            return values | self._bound_by_type(node, module, values, from_url)
        if not routes and is_django_view and self._looks_like_view(node, module):
            from_url = _unrouted(node, module, is_method=False)
        return values | _passed(from_url, record(dict(from_url.items())), node, module)

    def _bound_by_type(
        self, node: Function, module: Module, plain: dict[str, Value], from_url: dict[str, Value]
    ) -> dict[str, Value]:
        """FastAPI fills every parameter, and checks it against its annotation."""
        defaults, values = _defaults(node), {}
        for each in parameters_of(node):
            if each.arg != "self" and Shape.REQUEST not in plain[each.arg].shape:
                data = from_url.get(each.arg) or from_origin(Origin(each.arg))
                checked = self.models.checked(
                    data.through(module.place(each)), each.annotation, defaults.get(each), module
                )
                values[each.arg] = replace(checked, made_by=plain[each.arg].made_by)
        return values

    def _looks_like_view(self, node: Function, module: Module) -> bool:
        """Helpers also take a request and more, so this is asked only where no file lists URLs."""
        if "django" not in module.frameworks or node.name.startswith("_"):
            return False
        results = (s.value for s in statements(node) if isinstance(s, ast.Return))
        return (
            any(isinstance(r, ast.Call) and _RESPONDS.fullmatch(last_name(r.func)) for r in results)
            and not self._routes.are_listed_for(module)
            and node.name not in self._called(module)
        )


def _names_called_in(module: Module) -> set[str]:
    return {last_name(n.func) for n in ast.walk(module.tree.module) if isinstance(n, ast.Call)}


def _plain(parameter: ast.arg, module: Module) -> Value:
    annotation = parameter.annotation
    if _REQUEST_TYPE.fullmatch(last_name(annotation)) or (
        not annotation and parameter.arg in ("request", "req")
    ):
        return request_in(module)
    if isinstance(annotation, ast.Subscript) and last_name(annotation.value) == "Annotated":
        annotation = getattr(annotation.slice, "elts", [None])[0]
    name = dotted(annotation) if annotation else ""
    return Value(made_by=Reference(module.path, name)) if name else CLEAN


def _is_view_class(owner: Definition) -> bool:
    bases = owner.node.bases if isinstance(owner.node, ast.ClassDef) else []
    return bool(owner.module.frameworks) and any(_VIEW_CLASS.fullmatch(last_name(b)) for b in bases)


def _binds_by_type(route: Route, module: Module) -> bool:
    is_flask = bool(module.frameworks & {"flask", "quart"}) or "<" in route.text
    return not is_flask and route.declared_by in (*VERBS, "api_route", "add_api_route", "websocket")


def _from_routes(routes: list[Route]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for route in routes:
        for name, harms in route.parameters.items():
            value = from_origin(Origin(name), route.place).without(ANY_HARM - harms)
            values[name] = either([values.get(name, value), value])
    return values


def _unrouted(node: Function, module: Module, is_method: bool) -> dict[str, Value]:
    optional = _defaults(node)
    return {
        each.arg: from_origin(Origin(each.arg))
        for each in node.args.args[is_method:]
        if each not in optional
        and last_name(each.annotation) in ("", "str")
        and not _CONVERTED.fullmatch(each.arg)
        and Shape.REQUEST not in _plain(each, module).shape
    }


def _unknown_kwargs(node: Function, module: Module) -> Value:
    usual = dict.fromkeys(("pk", "id", "uuid", "slug"), CLEAN)
    return record(dict(usual.items()), from_origin(Origin("kwargs"), module.place(node)))


def _passed(
    from_url: dict[str, Value], kwargs: Value, node: Function, module: Module
) -> dict[str, Value]:
    values = {
        each.arg: from_url[each.arg].through(module.place(each))
        for each in parameters_of(node)
        if each.arg in from_url
    }
    return values | ({node.args.kwarg.arg: kwargs} if node.args.kwarg else {})


def _defaults(node: Function) -> dict[ast.arg, ast.expr]:
    given = node.args
    pairs = [
        *zip(reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    return {parameter: default for parameter, default in pairs if default}
