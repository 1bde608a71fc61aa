"""What is left of request data once an annotation, a model or a form has checked it."""

import ast
import re
from collections.abc import Hashable

from nitless.graders.flow.program import Definition, Module, Program
from nitless.graders.flow.strings import harms_excluded_by
from nitless.graders.flow.values import ANY_HARM, CLEAN, Reference, Value, either, record
from nitless.graders.syntax import dotted, last_name

_TEXT = re.compile(r"str|bytes|Any|[dD]ict|[lL]ist|UploadFile|StrictStr|constr|\w*Url|Json")
_INJECTED = ("Depends", "Security")
_TEXT_FIELD = re.compile(r"(Char|URL|JSON|Dict)Field")
_DEEPEST = 4


class Models:
    def __init__(self, program: Program) -> None:
        self._program = program

    def checked(
        self,
        data: Value,
        annotation: ast.expr | None,
        default: ast.expr | None,
        module: Module,
        depth: int = 0,
    ) -> Value:
        """`default` may be a call such as `Query(pattern=...)`. An unknown type is trusted."""
        if isinstance(default, ast.Call):
            if last_name(default.func) in _INJECTED:
                return CLEAN
            for keyword in default.keywords:
                if keyword.arg in ("pattern", "regex"):
                    data = data.without(harms_excluded_by(str(getattr(keyword.value, "value", ""))))

        def check(inner: ast.expr | None, rule: ast.expr | None = None) -> Value:
            return self.checked(data, inner, rule, module, depth)

        match annotation:
            case None:
                return data
            case ast.BinOp(left=left, right=right):
                return either([check(left), check(right)])
            case ast.Call(func=function):
                return check(function, annotation)
            case ast.Subscript(value=generic, slice=inner) if last_name(generic) != "Literal":
                first, *others = getattr(inner, "elts", None) or [inner]
                if last_name(generic) == "Annotated":
                    return check(first, others[-1] if others else None)
                return either(map(check, [first, *others]))
            case ast.Name() | ast.Attribute() if _TEXT.fullmatch(last_name(annotation)):
                return data
            case ast.Name() | ast.Attribute() if depth < _DEEPEST:
                if found := self._program.find(Reference(module.path, dotted(annotation))):
                    return self._as_defined(data, found, depth)
        return data.without(ANY_HARM)

    def as_form(self, data: Value, form: Definition) -> Value | None:
        """An instance of a Django form or a serializer, if the class has fields of free text."""
        fields: dict[Hashable, Value] = {}
        for each in self._program.lineage(form):
            for line in each.node.body if each.node else ():
                match line:
                    case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as field):
                        is_checked = any(k.arg == "validators" for k in field.keywords) or any(
                            self._program.member(form, f"{verb}_{name}")
                            for verb in ("clean", "validate")
                        )
                        if _TEXT_FIELD.fullmatch(last_name(field.func)) and not is_checked:
                            fields[name] = data.part(name)
        cleaned = record(fields)
        return record({"cleaned_data": cleaned, "validated_data": cleaned}) if fields else None

    def _as_defined(self, data: Value, found: Definition, depth: int) -> Value:
        if not found.node:
            alias = found.module.constants.get(found.name)
            return self.checked(data, alias, None, found.module, depth + 1) if alias else CLEAN
        fields: dict[Hashable, Value] = {}
        validated = set()
        for each in reversed(self._program.lineage(found)):
            for line in each.node.body if each.node else ():
                match line:
                    case ast.AnnAssign(target=ast.Name(id=name)):
                        # A model within a model is the last that is opened.
                        fields[name] = self.checked(
                            data.part(name), line.annotation, line.value, each.module, depth + 2
                        )
                    case ast.FunctionDef(decorator_list=[ast.Call(args=names), *_]):
                        validated |= {getattr(name, "value", None) for name in names}
        fields |= {name: fields[name].without(ANY_HARM) for name in fields.keys() & validated}
        return record(fields) if fields else data.without(ANY_HARM)
