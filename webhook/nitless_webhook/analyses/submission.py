"""What a user may ask to have reviewed. The queue stores these, so fields are only added."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from nitless.change import limits
from nitless.errors import InputError
from nitless.store.analysis_tables import AnalysisKind
from nitless_webhook.analyses.naming import check_distinct, safe_path
from nitless_webhook.analyses.patches import MOST_FILES, Patch, read_patches
from nitless_webhook.api.shapes import Id, Line, Text

MOST_BYTES = limits.FILE_BYTES
LONGEST_QUESTION = 2000
SUFFIXES = {
    "python": "py",
    "javascript": "js",
    "typescript": "ts",
    "shell": "sh",
    "go": "go",
    "rust": "rs",
}
_OTHER_NAMES = {"bash": "shell", "golang": "go"} | {v: k for k, v in SUFFIXES.items()}
_ADDRESS = re.compile(r"[\s\ufeff]*([a-z][a-z+]*://|git@)\S*\s*", re.IGNORECASE)
_NO_ADDRESS = (
    "Nitless fetches nothing from an address; send the `code` or `diff` itself, or `repository` as"
    " OWNER/NAME with any `pull_request` number."
)
_REPOSITORY = re.compile(r"[\w.-]+/[\w.-]+", re.ASCII)
_COMPANIONS = {"filename": "code", "language": "code", "files": "diff"}


def _as_if_clean(text: str) -> str:
    """What this gives is checked again when the job is read back, and must pass again."""
    if "\0" in text:
        raise ValueError("it holds a NUL, so it is binary or UTF-16; send text, as UTF-8.")
    # A form adds a CR to each line, even to one that has one.
    text = re.sub(r"\r\r?\n", "\n", text.lstrip("\ufeff"))
    text = text if text.endswith("\n") or not text else f"{text}\n"
    if len(text.encode()) > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES:,} bytes; split it.")
    return text


_Source = Annotated[str, AfterValidator(_as_if_clean)]


class Submission(BaseModel):
    """Exactly one of `code`, `diff` and `repository`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        json_schema_extra={"examples": [{"code": "def total(prices):\n    return sum(price)\n"}]},
    )

    code: _Source | None = Field(None, description="One file, reviewed as if it were new.")
    filename: Line | None = Field(None, description="Of `code`. Its suffix tells the language.")
    language: Line | None = Field(
        None, description=f"Of `code`: {', '.join(SUFFIXES)}. The first by default."
    )
    diff: _Source | None = Field(None, description="As `git diff` or `diff -u` gives it.")
    files: dict[Line, _Source] | None = Field(
        None, max_length=MOST_FILES, description="By path, the files as they were before `diff`."
    )
    repository: Line | None = Field(None, description="OWNER/NAME of one that the App is on.")
    pull_request: Id | None = Field(None, description="With none, the whole `repository`.")

    @model_validator(mode="before")
    @classmethod
    def _refuse_addresses(cls, given: object) -> object:
        values = given.values() if isinstance(given, dict) else ()
        if any(isinstance(value, str) and _ADDRESS.fullmatch(value) for value in values):
            raise ValueError(_NO_ADDRESS)
        return given

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        subjects = [n for n in ("code", "diff", "repository") if getattr(self, n) is not None]
        if len(subjects) != 1:
            raise ValueError("Send exactly one of `code`, `diff` and `repository`.")
        if not getattr(self, subjects[0]).strip():
            raise ValueError(f"The {subjects[0]} is empty; there is nothing to review.")
        for name, subject in (_COMPANIONS | {"pull_request": "repository"}).items():
            if getattr(self, name) and subject not in subjects:
                raise ValueError(f"`{name}` goes only with `{subject}`.")
        if self.repository and not _REPOSITORY.fullmatch(self.repository):
            raise ValueError("Give `repository` as OWNER/NAME.")
        return self

    @property
    def kind(self) -> AnalysisKind:
        if self.repository:
            return AnalysisKind.PULL_REQUEST if self.pull_request else AnalysisKind.REPOSITORY
        return AnalysisKind.CODE if self.code else AnalysisKind.DIFF

    def path(self) -> str:
        """Of `code`. Raises `InputError`, as the next two do."""
        language = (self.language or "").strip().lower() or "python"
        name = safe_path((self.filename or "").strip() or "main")
        if self.language or name.count(".") > 1:
            # Editors add it, and no analyzer reads such a file.
            name = re.sub(r"(?<=\w)\.txt$", "", name)
        if "." in name.rpartition("/")[2]:
            return name
        if suffix := SUFFIXES.get(_OTHER_NAMES.get(language, language)):
            is_named_script = self.filename and not self.language and (self.code or "")[:2] == "#!"
            return name if is_named_script else f"{name}.{suffix}"
        raise InputError(
            f"Nitless does not know the language {language[:30]!r}; use one of"
            f" {', '.join(SUFFIXES)}, or give a `filename` with its suffix."
        )

    def originals(self) -> dict[str, str]:
        paths = [safe_path(name) for name in self.files or {}]
        check_distinct(paths)
        return dict(zip(paths, (self.files or {}).values(), strict=True))

    def patches(self) -> list[Patch]:
        return read_patches(self.diff or "", self.originals())


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    finding: int = Field(ge=0, description="Its place in the job's `findings`, from 0.")
    question: Text = Field(min_length=1, max_length=LONGEST_QUESTION)
