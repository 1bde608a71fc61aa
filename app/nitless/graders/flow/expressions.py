"""The value of an expression, at one point of a function."""

import ast
from abc import ABC, abstractmethod
from dataclasses import replace

from nitless.graders.flow.calls import key_of
from nitless.graders.flow.guards import compared
from nitless.graders.flow.program import Module
from nitless.graders.flow.sources import attribute_of, request_in
from nitless.graders.flow.state import State
from nitless.graders.flow.strings import concatenated, filled
from nitless.graders.flow.values import (
    CLEAN,
    EMPTY_MAPPING,
    UNKNOWN,
    Facts,
    Shape,
    Value,
    both,
    common,
    either,
    implied,
    mixed,
    record,
    ruled_out,
)
from nitless.graders.injection.pasting import PERCENT_FIELD
from nitless.graders.syntax import dotted

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_GLOBAL_REQUESTS = ("flask.request", "flask.globals.request", "quart.request", "request")


class Expressions(ABC):
    def __init__(self, module: Module) -> None:
        self.module, self.state = module, State()
        # Each expression's last value, with the checks that it had passed.
        self.seen: dict[ast.expr, tuple[Value, Facts | None]] = {}

    @abstractmethod
    def called(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def constant(self, owner: Value | None, name: str) -> Value:
        """An attribute of an object's class or, with no owner, a name of the module."""

    def value(self, node: ast.expr | None) -> Value:
        if node is None:
            return CLEAN
        value = self._evaluated(node)
        if value.loose or value.fields:
            self.seen[node] = value, self.state.facts
        return value

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(id=name):
                self.state.set(name, value)
            case ast.Starred(value=inner):
                self.assign(inner, value)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                has_star = any(isinstance(part, ast.Starred) for part in parts)
                for index, part in enumerate(parts):
                    self.assign(part, value.part(None if has_star else index))
            case ast.Attribute(value=owner, attr=name):
                self.assign(owner, self.value(owner).with_field(name, value))
            case ast.Subscript(value=owner, slice=key):
                self.assign(owner, self._stored(self.value(owner), key, value))

    def combined(self, left: Value, operator: ast.operator, right: Value) -> Value:
        match operator:
            case ast.Add():
                return concatenated([left, right])
            case ast.Mod():
                fields = right.fields or {0: right}
                is_mapping = "%(" in left.text and not right.fields
                return filled(left, PERCENT_FIELD, {} if is_mapping else fields, Value(right.loose))
            case ast.Div():
                return replace(mixed(left, right), shape=Shape.PATH)
            case ast.Sub() if not right.taints:
                # As in `if set(names) - ALLOWED`.
                return Value(if_false=ruled_out(left.item()))
            case ast.BitOr():
                return either([left, right])
        return CLEAN

    def _evaluated(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=literal):
                text = literal if isinstance(literal, str) else UNKNOWN
                return (
                    Value(text=text, if_false=None) if literal else Value(text=text, if_true=None)
                )
            case ast.Name(id=name) if name in self.state.variables:
                return self.state.variables[name]
            case ast.Name() | ast.Attribute() if self._is_request(node):
                return request_in(self.module)
            case ast.Name(id=name):
                return self.constant(None, name)
            case ast.Attribute(value=inner, attr=name):
                owner = self.value(inner)
                found = attribute_of(owner, name, self.module.place(node))
                if owner.made_by and name not in owner.fields:
                    return replace(self.constant(owner, name), loose=found.loose)
                return found
            case ast.Subscript(value=inner, slice=key):
                self.value(key)
                return self.value(inner).part(key_of(key))
            case ast.Call():
                return self.called(node)
            case ast.JoinedStr(values=parts):
                return concatenated([self.value(part) for part in parts])
            case ast.FormattedValue(value=inner, format_spec=ast.JoinedStr(values=[*_, last])):
                value = self.value(inner)
                return CLEAN if str(key_of(last)).endswith(("d", "f")) else value
            case ast.FormattedValue(value=inner) | ast.Await(value=inner):
                return self.value(inner)
            case ast.Starred(value=inner):
                return mixed(self.value(inner))
            case ast.NamedExpr(target=target, value=inner):
                value = self.value(inner)
                self.assign(target, value.through(self.module.place(node)))
                return value
            case ast.BinOp():
                return self._chain(node)
            case ast.UnaryOp(op=ast.Not(), operand=inner):
                value = self.value(inner)
                return Value(if_true=implied(value, False), if_false=implied(value, True))
            case ast.BoolOp():
                return self._boolean(node)
            case ast.Compare(left=left, comparators=others):
                values = [self.value(each) for each in (left, *others)]
                return compared(node, values[0], values[1])
            case ast.IfExp(test=test, body=body, orelse=orelse):
                condition = self.value(test)
                sides = ((body, implied(condition, True)), (orelse, implied(condition, False)))
                return either([self._assuming(side, facts) for side, facts in sides])
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                values = [self.value(item) for item in items]
                is_ordered = not any(isinstance(item, ast.Starred) for item in items)
                return record(dict(enumerate(values))) if is_ordered else mixed(*values)
            case ast.Dict():
                return self._dictionary(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda(args=parameters, body=body):
                outer, self.state = self.state, self.state.branch()
                for each in parameters.args:
                    self.state.set(each.arg, CLEAN)
                self.value(body)
                self.state = outer
            case ast.Yield(value=yielded) | ast.YieldFrom(value=yielded):
                self.value(yielded)
        return CLEAN

    def _is_request(self, node: ast.Name | ast.Attribute) -> bool:
        if isinstance(node, ast.Attribute) and node.attr != "request":
            return False
        name = dotted(node)
        return name == "self.request" or self.module.qualified(name) in _GLOBAL_REQUESTS

    def _chain(self, node: ast.BinOp) -> Value:
        """In a loop, as a string may be the sum of hundreds."""
        links = [node]
        while isinstance(links[-1].left, ast.BinOp):
            links.append(links[-1].left)
        value = self.value(links[-1].left)
        for link in reversed(links):
            value = self.combined(value, link.op, self.value(link.right))
        return value

    def _assuming(self, node: ast.expr, facts: Facts | None) -> Value:
        before = self.state.facts
        self.state.learn(facts)
        value = self.value(node).given(facts)
        self.state.facts = before
        return value

    def _boolean(self, node: ast.BoolOp) -> Value:
        goes_on = isinstance(node.op, ast.And)
        passed: Facts | None = frozenset()
        stopped: Facts | None = None
        values = []
        for each in node.values:
            values.append(self._assuming(each, passed))
            stopped = common(stopped, both(passed, implied(values[-1], not goes_on)))
            passed = both(passed, implied(values[-1], goes_on))
        if goes_on:
            return replace(values[-1], if_true=passed, if_false=stopped)
        return replace(either(values), if_true=stopped, if_false=passed)

    def _dictionary(self, node: ast.Dict) -> Value:
        mapping = EMPTY_MAPPING
        for key, each in zip(node.keys, node.values, strict=True):
            value = self.value(each)
            if key:
                mapping = self._stored(mapping, key, value)
            else:
                mapping = mapping.with_entry(value.item(), value.part(None))
        return mapping

    def _stored(self, owner: Value, key: ast.expr, value: Value) -> Value:
        if key_of(key) is not None:
            return owner.with_field(key_of(key), value)
        return owner.with_entry(self.value(key).given(self.state.facts), value)

    def _comprehension(self, node: _Comprehension) -> Value:
        outer, self.state = self.state, self.state.branch()
        for loop in node.generators:
            self.assign(loop.target, self.value(loop.iter).item())
            for test in loop.ifs:
                self.state.learn(implied(self.value(test), True))
        if isinstance(node, ast.DictComp):
            value = EMPTY_MAPPING.with_entry(self.value(node.key), self.value(node.value))
        else:
            item = self.value(node.elt)
            value = Value(item.taints, if_true=item.if_true, if_false=item.if_false)
        value, self.state = value.given(self.state.facts), outer
        return value
