"""Following a function's statements, through its branches and loops."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from nitless.graders.flow.calling import Calling, Knowledge
from nitless.graders.flow.program import Definition
from nitless.graders.flow.state import State, joined
from nitless.graders.flow.summaries import Summary
from nitless.graders.flow.values import CLEAN, Value, both, either, implied, ruled_out
from nitless.graders.trees import Function, parameters_of

# A second pass sees what one round leaves for the next. Deeper loops get one, to bound the cost.
_DEEPEST_REPEATED_LOOP = 2


class Walk(Calling):
    def __init__(self, scope: Definition, knowledge: Knowledge) -> None:
        super().__init__(scope, knowledge)
        self._returns: list[tuple[Value, State]] = []
        # For each loop around, the states at its `break`s and at its `continue`s.
        self._loops: list[tuple[list[State], list[State]]] = []
        self._has_branches = False

    def summarise(self, function: Function, parameters: dict[str, Value]) -> Summary:
        self.state = State(dict(parameters))
        self._block(function.body)
        self._return(Value(if_true=None))
        end = joined(state for _, state in self._returns)
        result = either(value for value, _ in self._returns)
        is_open = result.if_true is not None and result.if_false is not None and not result.taints
        return Summary(
            result=result,
            hits=tuple(self.hits.values()),
            facts=end.facts,
            instance=end.variables.get("self", CLEAN),
            can_refuse=self._has_branches or is_open,
        )

    def _block(self, body: Iterable[ast.stmt]) -> None:
        for statement in body:
            if self.state.is_live:
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        place = self.module.place(node)
        match node:
            case ast.Expr(value=inner):
                self.value(inner)
            case ast.Assign(value=inner) | ast.AnnAssign(value=ast.expr() as inner):
                value = self.value(inner).through(place)
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self.assign(target, value)
            case ast.AugAssign(target=target, op=operator, value=inner):
                added = self.value(inner).through(place)
                self.assign(target, self.combined(self.value(target), operator, added))
            case ast.Return(value=returned):
                value = self.value(returned) if returned else Value(if_true=None)
                self._return(value.through(place))
            case ast.Raise(exc=raised):
                self.value(raised)
                self.state.learn(None)
            case ast.Assert(test=test):
                self.state.learn(implied(self.value(test), True))
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue() if self._loops:
                self._loops[-1][isinstance(node, ast.Continue)].append(self.state)
                self.state = State(facts=None)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    value = self.value(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, value.through(place))
                self._block(node.body)
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.Match():
                self._match(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._closure(node)

    def _return(self, value: Value) -> None:
        if self.state.is_live:
            facts = self.state.facts
            if_true, if_false = both(facts, value.if_true), both(facts, value.if_false)
            value = replace(value.given(facts), if_true=if_true, if_false=if_false)
            instance = {"self": self.state.variables.get("self", CLEAN)}
            self._returns.append((value, State(instance, facts)))
        self.state = State(facts=None)

    def _if(self, node: ast.If) -> None:
        """In a loop, as there may be hundreds of `elif`s."""
        self._has_branches = True
        ends = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            condition = self.value(branch.test)
            otherwise = self.state.branch(implied(condition, False))
            self.state.learn(implied(condition, True))
            self._block(branch.body)
            ends.append(self.state)
            self.state, rest = otherwise, branch.orelse
        self._block(rest)
        self.state = joined([*ends, self.state])

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        breaks: list[State] = []
        for _ in range(2 if len(self._loops) < _DEEPEST_REPEATED_LOOP else 1):
            if isinstance(node, ast.While):
                condition = self.value(node.test)
                skipped = self.state.branch(implied(condition, False))
                self.state.learn(implied(condition, True))
            else:
                item = self.value(node.iter).item()
                # If the body never runs, there was nothing in it to do harm.
                skipped = self.state.branch(ruled_out(item))
                self.assign(node.target, item.through(self.module.place(node)))
            continues: list[State] = []
            self._loops.append((breaks, continues))
            self._block(node.body)
            self._loops.pop()
            self.state = joined([self.state, *continues, skipped])
        if isinstance(node, ast.While):
            self.state.learn(implied(self.value(node.test), False))
        self._block(node.orelse)
        self.state = joined([self.state, *breaks])

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        self._has_branches = True
        failed = self.state.branch()
        for statement in node.body:
            if self.state.is_live:
                failed = joined([failed, self.state])
                self._statement(statement)
        failed = joined([failed, State(self.state.variables, failed.facts)])
        self._block(node.orelse)
        ends = [self.state]
        for handler in node.handlers:
            self.state = failed.branch()
            self._block(handler.body)
            ends.append(self.state)
        end = joined(ends)
        self.state = end if end.is_live else failed
        self._block(node.finalbody)
        if not end.is_live:
            self.state = end

    def _match(self, node: ast.Match) -> None:
        subject, ends = self.value(node.subject), []
        for case in node.cases:
            patterns = list(ast.walk(case.pattern))
            options = getattr(case.pattern, "patterns", []) or [case.pattern]
            is_literal = all(isinstance(each, ast.MatchValue) for each in options)
            is_last = isinstance(case.pattern, ast.MatchAs) and len(patterns) == 1
            otherwise = self.state.branch(None if is_last and not case.guard else frozenset())
            self.state.learn(ruled_out(subject) if is_literal else frozenset())
            for each in patterns:
                if isinstance(each, ast.MatchAs | ast.MatchStar) and each.name:
                    self.state.set(each.name, subject if is_last else subject.part(None))
            self.state.learn(implied(self.value(case.guard), True))
            self._block(case.body)
            ends.append(self.state)
            self.state = otherwise
        self.state = joined([*ends, self.state])

    def _closure(self, node: Function) -> None:
        """It is taken to run with the variables as they are where it is defined."""
        if any(value.taints for value in self.state.variables.values()):
            outer = self.state, self._returns
            self.state, self._returns = self.state.branch(), []
            for each in parameters_of(node):
                self.state.set(each.arg, CLEAN)
            self._block(node.body)
            self.state, self._returns = outer
