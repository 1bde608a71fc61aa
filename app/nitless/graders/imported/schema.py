"""The parts of SARIF 2.1.0 that we read."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Level = Literal["none", "note", "warning", "error"]
_Item = TypeVar("_Item")
# Only the first mistake is told, and a file can hold millions.
_Many = Annotated[tuple[_Item, ...], Field(fail_fast=True)]


class _Object(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        """Some tools write `null` for what they have not got."""
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Message(_Object):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: _Many[str] = ()


class ArtifactLocation(_Object):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class _Region(_Object):
    start_line: int | None = None
    end_line: int | None = None


class _PhysicalLocation(_Object):
    artifact_location: ArtifactLocation = ArtifactLocation()
    region: _Region = _Region()


class Location(_Object):
    physical_location: _PhysicalLocation = _PhysicalLocation()


class _Configuration(_Object):
    level: Level = "warning"


class Rule(_Object):
    id: str = ""
    short_description: Message = Message()
    full_description: Message = Message()
    message_strings: dict[str, Message] = {}
    default_configuration: _Configuration = _Configuration()
    properties: dict[str, Any] = {}


class _ComponentReference(_Object):
    index: int = -1


class _RuleReference(_Object):
    id: str = ""
    index: int = -1
    tool_component: _ComponentReference = _ComponentReference()


class _Suppression(_Object):
    status: str = "accepted"


class Result(_Object):
    rule_id: str = ""
    rule_index: int = -1
    rule: _RuleReference = _RuleReference()
    kind: str = "fail"
    level: Level | None = None
    message: Message
    locations: _Many[Location] = ()
    related_locations: _Many[Location] = ()
    baseline_state: Literal["new", "unchanged", "updated", "absent"] | None = None
    suppressions: _Many[_Suppression] = ()
    properties: dict[str, Any] = {}


class _Component(_Object):
    name: str
    rules: _Many[Rule] = ()
    global_message_strings: dict[str, Message] = {}


class _Tool(_Object):
    driver: _Component
    extensions: _Many[_Component] = ()


class _Artifact(_Object):
    location: ArtifactLocation = ArtifactLocation()


class _Notification(_Object):
    level: str = "warning"


class _Invocation(_Object):
    execution_successful: bool = True
    tool_execution_notifications: _Many[_Notification] = ()
    tool_configuration_notifications: _Many[_Notification] = ()


class Run(_Object):
    tool: _Tool
    # None if the tool failed to start.
    results: _Many[Result] | None = None
    artifacts: _Many[_Artifact] = ()
    original_uri_base_ids: dict[str, ArtifactLocation] = {}
    invocations: _Many[_Invocation] = ()


class Log(_Object):
    version: Literal["2.1.0"]
    runs: _Many[Run]
