"""Loading settings: a repository's from a commit, on top of any defaults."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nitless.change import limits
from nitless.change.git import Entry, Repository
from nitless.config import (
    PROJECT_FILE,
    SETTINGS_FILE,
    Override,
    Settings,
    SettingsError,
    expanded,
    parse_toml,
)
from nitless.errors import InputError
from nitless.graders.catalog import full_catalog, why_unused
from nitless.graders.enabling import find_family

OPERATOR_VARIABLE = "NITLESS_SETTINGS_FILE"
# A project file that never speaks of us may be as broken as it likes.
_OUR_TABLE = re.compile(
    rb"""tool["']?\s*\.\s*["']?nitless|^[ \t"']*nitless[ \t"']*[.=]""", re.MULTILINE
)
# A layer adds to these. Any other value takes the place of the one beneath.
ACCUMULATING = ("exclude", "paths", "enable", "disable", "severity", "instructions")


class Layer(NamedTuple):
    # Such as "`.nitless.toml` on `main`".
    origin: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class LoadedSettings:
    settings: Settings
    # The lowest first.
    layers: Sequence[Layer] = ()

    @property
    def origin(self) -> str | None:
        return " over ".join(layer.origin for layer in reversed(self.layers)) or None


@dataclass(frozen=True)
class OperatorSettings:
    defaults: Sequence[Layer] = ()
    locked: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "OperatorSettings":
        if not (name := environment.get(OPERATOR_VARIABLE, "").strip()):
            return cls()
        try:
            content = expanded(name).read_bytes()
        except OSError as error:
            raise InputError(
                f"Cannot read {name} ({error.strerror}); check {OPERATOR_VARIABLE}."
            ) from error
        return cls.parse(content, name)

    @classmethod
    def parse(cls, content: bytes, name: str) -> "OperatorSettings":
        data = parse_toml(content, name)
        locked = _checked(data.pop("locked", {}), f"{name}, [locked]")
        if "paths" in locked:
            raise InputError(f"{name}: [[paths]] cannot be locked; lock the keys themselves.")
        defaults = _checked(data, name)
        return cls([Layer("the operator's defaults", defaults)] if defaults else [], locked)

    def lock(self, settings: Settings) -> Settings:
        """A rule that is locked on or off cannot be switched back through the opposite key."""
        values = settings.model_dump(exclude_unset=True)
        for policy in (values, *values.get("paths", ())):
            for key, opposite in (("enable", "disable"), ("disable", "enable")):
                if opposite in policy:
                    policy[opposite] = _without(policy[opposite], self.locked.get(key, ()))
        freed = Settings.model_validate(values)
        return freed.overridden("The operator's locked settings", **self.locked)


def load_settings(
    repository: Repository,
    commit: str,
    ref_name: str,
    override: Override = lambda same: same,
    beneath: Sequence[Layer] = (),
) -> LoadedSettings:
    own = own_layer(repository, commit, ref_name)
    return stacked([*beneath, own] if own else beneath, override)


def stacked(layers: Sequence[Layer], override: Override = lambda same: same) -> LoadedSettings:
    values: dict[str, Any] = {}
    for layer in layers:
        values = _on_top(values, layer.values)
    return LoadedSettings(override(Settings.model_validate(values)), layers)


def own_layer(repository: Repository, commit: str, ref_name: str) -> Layer | None:
    entries = repository.entries(commit, SETTINGS_FILE, PROJECT_FILE)
    name = file_in_force(entries)
    values = read_settings(repository, entries, f"{name} on {ref_name}")
    return None if values is None else Layer(f"`{name}` on `{ref_name}`", values)


def file_in_force(entries: Mapping[str, Entry]) -> str:
    return SETTINGS_FILE if SETTINGS_FILE in entries else PROJECT_FILE


def read_settings(
    repository: Repository, entries: Mapping[str, Entry], where: str
) -> dict[str, Any] | None:
    if not (entry := entries.get(name := file_in_force(entries))):
        return None
    if not entry.is_file or entry.size > limits.FILE_BYTES:
        if name == PROJECT_FILE:
            return None
        raise SettingsError(f"{where} is a link or is too large; make it a small, plain file.")
    (content,) = repository.blobs([entry])
    return parse_settings(content, name, where)


def parse_settings(content: bytes, file_name: str, where: str) -> dict[str, Any] | None:
    """None for a project file with no table of ours."""
    is_project = file_name == PROJECT_FILE
    if is_project and not mentions_us(content):
        return None
    data = parse_toml(content, where)
    tools = data.get("tool")
    if isinstance(tools, dict) and "nitless" in tools and (is_project or len(data) == 1):
        return _checked(tools["nitless"], where)
    return None if is_project else _checked(data, where)


def mentions_us(project_file: bytes) -> bool:
    return bool(_OUR_TABLE.search(project_file))


def _checked(data: object, where: str) -> dict[str, Any]:
    settings = Settings.validated(data, where)
    for policy in (settings, *settings.paths):
        # Switching off what is never on does no harm.
        disabled = (name for name in policy.disable if not why_unused(name))
        for name in (*policy.enable, *policy.severity, *disabled):
            try:
                find_family(name)
            except InputError as error:
                raise SettingsError(f"{where}: {error}", words=[name]) from error
    return settings.model_dump(exclude_unset=True)


def _on_top(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    lower = dict(lower)
    if "disable" in lower:
        lower["disable"] = _without(lower["disable"], upper.get("enable", ()))
    if "severity" in lower:
        kept = _without(lower["severity"], upper.get("severity", ()))
        lower["severity"] = {name: lower["severity"][name] for name in kept}
    joins: dict[type, Callable[[Any, Any], object]] = {
        tuple: tuple.__add__,
        dict: dict.__or__,
        str: "{}\n{}".format,
    }
    both = (key for key in ACCUMULATING if key in lower and key in upper)
    return {**lower, **upper, **{k: joins[type(upper[k])](lower[k], upper[k]) for k in both}}


def _without(rules: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    """By family, as one has several names."""
    families = set(map(full_catalog().find, others))
    return tuple(rule for rule in rules if full_catalog().find(rule) not in families)
