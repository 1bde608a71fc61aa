"""What a model is asked. A prompt is a pure function of the change and the settings."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from nitless.change.secrets import masked

# Those that JSON leaves as they are.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str

    def __len__(self) -> int:
        return len(self.system) + len(self.user)


@cache
def instructions(*names: str) -> str:
    """The named files of `prompts/`, one after another."""
    return "\n".join((files(__package__) / "prompts" / f"{n}.md").read_text("utf-8") for n in names)


def section(tag: str, body: str, **attributes: object) -> str:
    """Every line of `body` must begin with a prefix of ours, so that it cannot close the tag."""
    pairs = "".join(
        f" {name}={json.dumps(str(value), ensure_ascii=False).translate(_LINE_BREAKS)}"
        for name, value in attributes.items()
        if value
    )
    return f"<{tag}{pairs}>\n{body}\n</{tag}>\n" if body else ""


def quoted(text: str, longest: int) -> str:
    # Before the cut, after which half a secret may no longer look like one.
    text = masked(text)
    cut = text if len(text) <= longest else f"{text[:longest]} [cut]"
    return "\n".join(f"> {line}".rstrip() for line in cut.strip().splitlines())
