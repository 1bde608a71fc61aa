"""The settings as a JSON Schema, with what their types leave unsaid."""

from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from nitless.config import Settings
from nitless.graders.catalog import full_catalog

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_RULE = {"$ref": "#/$defs/Rule"}
_IMPORTED_RULE = {"type": "string", "pattern": "^sarif/"}
_ANY_TOOLS_RULE = {"type": "string", "pattern": "^(ruff|ty|pylint|bandit)/"}


class _AnyLetterCase(GenerateJsonSchema):
    def literal_schema(self, schema: Mapping[str, Any]) -> JsonSchemaValue:
        """The list is what an editor offers."""
        words = ("".join(f"[{c.upper()}{c}]" for c in word) for word in schema["expected"])
        spellings = {"pattern": rf"^\s*({'|'.join(words)})\s*$"}
        return {"type": "string", "anyOf": [{"enum": schema["expected"]}, spellings]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = Settings.model_json_schema(schema_generator=_AnyLetterCase)
    by_path = schema["$defs"]["PathPolicy"]["properties"]
    for keys in (schema["properties"], by_path):
        keys["enable"]["anyOf"] = _one_or_more(_RULE)
        keys["disable"]["anyOf"] = _one_or_more({"anyOf": [_RULE, _ANY_TOOLS_RULE]})
        keys["severity"]["propertyNames"] = _RULE
    by_path["match"].pop("minLength", None)
    by_path["match"]["minItems"] = 1
    names = (name for each in full_catalog().families for name in (each.name, *each.seen_by))
    schema["$defs"]["Rule"] = {"anyOf": [{"enum": sorted(names)}, _IMPORTED_RULE]}
    return {"$schema": _DIALECT, **schema, "title": "Nitless settings"}


def _one_or_more(item: object) -> list[object]:
    return [{"type": "array", "items": item}, item]
