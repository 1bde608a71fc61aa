"""What a call does: reach a sink, check or pass on its arguments, or run a helper of ours."""

import ast
from collections.abc import Hashable
from dataclasses import replace
from typing import Protocol

from nitless.graders.flow import guards
from nitless.graders.flow.calls import Call
from nitless.graders.flow.expressions import Expressions
from nitless.graders.flow.library import result_of
from nitless.graders.flow.program import Definition, Program
from nitless.graders.flow.sinks import sinks_in
from nitless.graders.flow.sources import Sources, attribute_of
from nitless.graders.flow.summaries import Hit, Passing, Summary, bound
from nitless.graders.flow.values import (
    CLEAN,
    Harm,
    Reference,
    Shape,
    Value,
    both,
    either,
    mixed,
    ruled_out,
)
from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import Function

_ADDS = ("append", "extend", "insert", "add", "update")
_CONTAINERS = ("list", "set", "deque", "defaultdict")
_EXITS = ("abort", "exit")
# Sound checks of these take too many forms to be recognised, so a check's name is believed.
_HARD_TO_CHECK = (Harm.URL, Harm.PATH)
_MOST_HITS = 200
# These call one of their arguments with those that follow it.
_RUNS_LATER = {
    "add_task": 0,
    "to_thread": 0,
    "run_in_threadpool": 0,
    "submit": 0,
    "run_in_executor": 1,
}


class Knowledge(Protocol):
    """What is shared by all the functions of one analysis."""

    program: Program
    sources: Sources

    def summary(self, function: Definition, tracked: frozenset[str]) -> Summary | None: ...

    def constant(self, name: Definition) -> Value: ...


class Calling(Expressions):
    def __init__(self, scope: Definition, knowledge: Knowledge) -> None:
        super().__init__(scope.module)
        self.scope, self.knowledge = scope, knowledge
        self.hits: dict[Hashable, Hit] = {}

    def constant(self, owner: Value | None, name: str) -> Value:
        if owner is None:
            return self.knowledge.constant(Definition(self.module, name))
        kind = self._class_of(owner, is_needed=False)
        found = self.knowledge.program.member(kind, name) if kind else None
        return self.knowledge.constant(found) if found else CLEAN

    def called(self, node: ast.Call) -> Value:
        node = _deferred_by(node) or node
        call = self._call(node)
        if Shape.REQUEST in call.receiver.shape:
            return attribute_of(call.receiver, call.name, self.module.place(node))
        is_tracked = any(
            each.is_tracked for each in (call.receiver, call.spread, *call.arguments.values())
        )
        sinks = list(sinks_in(call)) if is_tracked else []
        for harm, value in sinks:
            sink = dotted(node.func) or call.name
            for taint in value.given(self.state.facts).taints:
                self._hit(Hit(harm, sink, taint.through(self.module.place(node)), node))
        callee = self._callee(call, is_tracked)
        if callee and (result := self._run(call, callee, finds_hits=not sinks)):
            return result
        return self._unseen(call)

    def _call(self, node: ast.Call) -> Call:
        receiver, name = CLEAN, dotted(node.func)
        match node.func:
            # `Markup(text).striptags()` only borrows the class, and marks nothing as safe.
            case ast.Attribute(value=ast.Call(args=[text]), attr="striptags" | "unescape"):
                self.value(text)
            case ast.Attribute(value=owner):
                receiver = self.value(owner)
        is_shadowed = name.partition(".")[0] in self.state.variables
        qualified = "" if is_shadowed else self.module.qualified(name)
        if receiver.made_by and (maker := self.knowledge.program.module(receiver.made_by.path)):
            made = f"{maker.qualified(receiver.made_by.name)}.{last_name(node.func)}"
            # `db.text` is known by the variable's name, whatever made it.
            qualified = name if name == "db.text" else made
        arguments: dict[Hashable, Value] = {}
        spread: list[Value] = []
        for index, each in enumerate(node.args):
            if spread or isinstance(each, ast.Starred):
                spread.append(self.value(each))
            else:
                arguments[index] = self.value(each)
        for keyword in node.keywords:
            if keyword.arg:
                arguments[keyword.arg] = self.value(keyword.value)
            else:
                spread.append(self.value(keyword.value))
        return Call(
            node=node,
            qualified=qualified,
            receiver=receiver,
            arguments=arguments,
            spread=either(spread),
        )

    def _hit(self, hit: Hit) -> None:
        if hit.harm in hit.taint.harms and len(self.hits) < _MOST_HITS:
            self.hits.setdefault((hit.harm, hit.call, hit.taint.origin, hit.taint.steps[-1]), hit)

    def _class_of(self, value: Value, is_needed: bool) -> Definition | None:
        found = self.knowledge.program.find(value.made_by, is_needed) if value.made_by else None
        return found if found and isinstance(found.node, ast.ClassDef) else None

    def _callee(self, call: Call, is_needed: bool) -> Definition | None:
        program, name = self.knowledge.program, dotted(call.node.func)
        if kind := self._class_of(call.receiver, is_needed):
            return program.member(kind, call.name)
        if not name or name.partition(".")[0] in self.state.variables:
            return None
        for outer in (self.scope.name, self.scope.name.rpartition(".")[0]):
            if outer in self.module.tree.functions:
                nested = Definition(self.module, f"{outer}.{name}")
                if nested.node:
                    return nested
        found = program.find(Reference(self.module.path, name), is_needed)
        if not found or found.node or "." not in found.name:
            return found
        # A method that is inherited, or one of an object that another module made.
        holder = Definition(found.module, found.name.rpartition(".")[0])
        kind = holder if holder.node else self._class_of(self.knowledge.constant(holder), is_needed)
        return program.member(kind, call.name) if kind else None

    def _run(self, call: Call, callee: Definition, finds_hits: bool) -> Value | None:
        """None if there is nothing to learn from its code."""
        is_class = isinstance(callee.node, ast.ClassDef)
        if is_class and call.everything.taints:
            data = call.argument(0, "data").through(self.module.place(call.node))
            if form := self.knowledge.sources.models.as_form(data, callee):
                return form
        function = self.knowledge.program.member(callee, "__init__") if is_class else callee
        if not function or not isinstance(node := function.node, Function):
            return None
        is_static = any(last_name(each) == "staticmethod" for each in node.decorator_list)
        receiver = None if is_static or not function.owner else CLEAN if is_class else call.receiver
        arguments = bound(call, node, receiver)
        tracked = frozenset(name for name, value in arguments.items() if value.is_tracked)
        if not (summary := self.knowledge.summary(function, tracked)):
            return None
        passing = Passing(arguments, self.module.place(call.node))
        for hit in summary.hits if finds_hits else ():
            if hit.taint.origin.is_parameter:
                for taint in Value(tuple(passing.taints(hit.taint))).given(self.state.facts).taints:
                    self._hit(Hit(hit.harm, hit.sink, taint, call.node))
        # A stub or an abstract method raises, but what overrides it does not.
        if summary.facts is not None or not function.owner:
            self.state.learn(passing.facts(summary.facts))
        if is_class:
            made_by = Reference(callee.module.path, callee.name)
            return replace(passing.value(summary.instance), made_by=made_by)
        result = passing.value(summary.result)
        if function.owner:
            result = replace(
                result,
                if_true=result.if_true or frozenset(),
                if_false=result.if_false or frozenset(),
            )
        if summary.can_refuse and guards.is_named_as_check(call.name):
            return self._believed(call, result)
        return result

    def _unseen(self, call: Call) -> Value:
        """A call whose code we do not have."""
        if call.name in _EXITS and (not call.is_method or not call.receiver.made_by):
            self.state.learn(None)
        if test := guards.tested_by(call):
            return test
        self.state.learn(guards.survived(call))
        if guards.is_named_as_check(call.name):
            return self._believed(call, CLEAN)
        if call.name in _ADDS and isinstance(call.node.func, ast.Attribute):
            self._add(call, call.node.func.value)
        # A client with a transport of its own is the usual way to refuse internal addresses.
        if call.written("transport", "connector"):
            return CLEAN
        result, name = result_of(call), dotted(call.node.func)
        if result is CLEAN and name and name.partition(".")[0] not in self.state.variables:
            return Value(made_by=Reference(self.module.path, name))
        return result

    def _believed(self, call: Call, result: Value) -> Value:
        """A check either raises or answers; which, its name tells."""
        facts = ruled_out(call.everything, _HARD_TO_CHECK)
        if guards.raises_by_name(call.name):
            self.state.learn(facts)
        return replace(result, if_true=both(result.if_true, facts))

    def _add(self, call: Call, container: ast.expr) -> None:
        added = call.everything.given(self.state.facts).through(self.module.place(call.node))
        # A session's `add` and a model's `update` make no container of it.
        maker = call.receiver.made_by.name if call.receiver.made_by else "list"
        if not added.taints or maker.rpartition(".")[2] not in _CONTAINERS:
            return
        if Shape.MAPPING in call.receiver.shape:
            keys = call.argument(0).item().given(self.state.facts)
            self.assign(container, call.receiver.with_entry(keys, added))
        elif call.name == "append" and not call.receiver.loose:
            self.assign(container, call.receiver.with_field(len(call.receiver.fields), added))
        else:
            self.assign(container, mixed(call.receiver, added))


def _deferred_by(node: ast.Call) -> ast.Call | None:
    """`work(x)`, of `tasks.add_task(work, x)`."""
    position = _RUNS_LATER.get(last_name(node.func), len(node.args))
    match node.args[position:]:
        case [work, *arguments] if dotted(work) and (arguments or node.keywords):
            return ast.copy_location(ast.Call(work, arguments, node.keywords), node)
    return None
