"""Uses of the standard library, and of types, that the project's oldest Python lacks."""

import ast
import re
from collections.abc import Iterator

from nitless.change.outline import words
from nitless.graders.contracts import usage
from nitless.graders.contracts.newer import ADDED_IN
from nitless.graders.contracts.program import FOREIGN, Program
from nitless.graders.contracts.scopes import Module, Site, is_none, names_in
from nitless.graders.contracts.timing import is_annotation, is_run
from nitless.graders.contracts.users import Users
from nitless.graders.grader import Alert
from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import alert_at

_GENERICS, _UNIONS = 9, 10
_BUILT_IN_GENERICS = frozenset({"list", "dict", "set", "frozenset", "tuple", "type"})
_BUILT_IN_TYPES = _BUILT_IN_GENERICS | {"int", "float", "str", "bytes", "bool"}
_OTHER_GENERICS = re.compile(r"collections\.|re\.(Pattern|Match)$|queue\.\w*Queue$|os\.PathLike$")
_ASKS = re.compile(
    r"(?i)version|hasattr|getattr|find_spec|^_?(is_|has_|have_)?py(thon)?_?\d|^_?(has|have)_"
)
_FAILURES = ("ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "NameError")
# These are run by the project's developers, on a Python of their choice.
_TOOLING = re.compile(r"(^|/)(docs?|scripts?|tools?|benchmarks?|examples?|\.\w+)/|noxfile\.py$")
_WORDS = {feature: words(feature) - {"builtins"} for feature in ADDED_IN}
_NAMES = {feature.rpartition(".")[2] for feature in ADDED_IN}


def too_new(module: Module, oldest: int, program: Program, users: Users) -> Iterator[Alert]:
    signs = [] if _TOOLING.search(module.path) else _signs(module.tree.source.python_text, oldest)
    for site in module.walk(module.lines_with("|".join(signs))) if signs else ():
        for feature, minor in _features(site, program):
            if minor <= oldest or not is_run(site, defers_annotations=False) or _is_guarded(site):
                continue
            name = feature.removeprefix("*.").removeprefix("builtins.")
            method = name.partition("(")[0]
            if feature.startswith("*") and users.is_spelt(method, rf"def {method}\b"):
                continue
            if isinstance(site.node, ast.expr | ast.stmt):
                rule = "type" if isinstance(site.node, ast.BinOp | ast.Subscript) else "library"
                message = f"`{name}` needs Python 3.{minor}, and the project supports 3.{oldest}"
                yield alert_at(site.node, f"contract/too-new-{rule}", module.path, message)


def _signs(text: str, oldest: int) -> list[str]:
    """Patterns for the lines that are worth a look."""
    spelt = words(text)
    newer = (feature for feature, minor in ADDED_IN.items() if minor > oldest)
    last_words = {re.findall(r"\w+", each)[-1] for each in newer if _WORDS[each] <= spelt}
    operators = [sign for sign, minor in ((r"\|", _UNIONS), (r"\[", _GENERICS)) if minor > oldest]
    return [*(rf"\b{word}\b" for word in sorted(last_words)), *operators]


def _features(site: Site, program: Program) -> Iterator[tuple[str, int]]:
    match node := site.node:
        case ast.Import():
            candidates = [each for alias in node.names for each in _with_packages(alias.name)]
        case ast.ImportFrom(module=str(source), level=0):
            candidates = [*_with_packages(source), *(f"{source}.{a.name}" for a in node.names)]
        case ast.Attribute(ctx=ast.Load()):
            candidates = [_standard_name(site, node)] if node.attr in _NAMES else []
        case ast.Name(ctx=ast.Load()) if f"builtins.{node.id}" in ADDED_IN:
            candidates = [_standard_name(site, node)]
        case ast.Call():
            candidates = list(_called(site, node, program))
        case _:
            yield from _typing_features(site)
            return
    yield from ((each, ADDED_IN[each]) for each in candidates if each in ADDED_IN)


def _with_packages(module: str) -> list[str]:
    return list(dict.fromkeys([module.partition(".")[0], module]))


def _standard_name(site: Site, node: ast.expr) -> str:
    """As `os.path.join` or `builtins.zip`; empty unless it is from an import or is built in."""
    if not (name := dotted(node)):
        return ""
    first, module = name.partition(".")[0], site.module
    bindings = module.bindings(module.scope_binding(first, site.scope))
    if first not in bindings:
        return "" if "*" in module.bindings("") else f"builtins.{name}"
    # With two, one is a fallback.
    sources = {(b.alias.name.partition(".")[0] if b.alias else None) for b in bindings[first]}
    is_plain = (
        len({getattr(b.statement, "module", "") for b in bindings[first]}) == len(sources) == 1
    )
    return module.tree.qualified(node) if is_plain and None not in sources else ""


def _called(site: Site, call: ast.Call, program: Program) -> Iterator[str]:
    names = [_standard_name(site, call.func)] if call.keywords else []
    if isinstance(call.func, ast.Attribute):
        receiver, method = call.func.value, f"*.{call.func.attr}"
        if isinstance(receiver, ast.Call):
            yield f"{_standard_name(site, receiver.func)}.{call.func.attr}"
        is_known = method in ADDED_IN or any(
            f"{method}({k.arg})" in ADDED_IN for k in call.keywords
        )
        # A function of a package, or a method of one of its objects, only shares the name.
        if is_known and not _is_from_a_package(site, receiver, program):
            names.append(method)
            yield method
    yield from (f"{name}({keyword.arg})" for name in names for keyword in call.keywords)


def _is_from_a_package(site: Site, receiver: ast.expr, program: Program) -> bool:
    is_imported = not _standard_name(site, receiver).startswith(("builtins.", "os.", "sys."))
    is_module = bool(_standard_name(site, receiver)) and is_imported
    is_column = isinstance(receiver, ast.Attribute) and receiver.attr == "str"
    return is_column or (is_module and program.meaning(site, receiver) == FOREIGN)


def _typing_features(site: Site) -> Iterator[tuple[str, int]]:
    match site.node:
        case ast.Subscript(value=generic, ctx=ast.Load()):
            name = _standard_name(site, generic)
            if name.removeprefix("builtins.") in _BUILT_IN_GENERICS or _OTHER_GENERICS.match(name):
                yield f"{last_name(generic)}[...]", _GENERICS
        case ast.BinOp(op=ast.BitOr(), left=left, right=right):
            is_typed = any(is_none(side) or _is_built_in_type(site, side) for side in (left, right))
            if is_typed or _is_whole_annotation(site):
                yield "X | Y", _UNIONS


def _is_built_in_type(site: Site, node: ast.expr) -> bool:
    generic = node.value if isinstance(node, ast.Subscript) else node
    return _standard_name(site, generic).removeprefix("builtins.") in _BUILT_IN_TYPES


def _is_whole_annotation(site: Site) -> bool:
    return site.around is not None and is_annotation(site.node, site.around)


def _is_guarded(site: Site) -> bool:
    """By a test or decorator that asks about the version, or as a fallback or something tried."""
    around = [node for _, node in site.steps_up()]
    decorators = (each for node in around for each in getattr(node, "decorator_list", ()))
    # A module may refuse to load on an old version.
    refusals = (
        each.test
        for each in site.module.tree.module.body
        if isinstance(each, ast.If) and isinstance(each.body[-1], ast.Raise)
    )
    asked = (
        name for t in (*usage.conditions(site), *decorators, *refusals) for name in names_in(t)
    )
    return (
        any(map(_ASKS.search, asked))
        or usage.is_handled(site, _FAILURES)
        or any(
            isinstance(node, ast.Try)
            and any(h.type and "ImportError" in names_in(h.type) for h in node.handlers)
            for node in around
        )
    )
