"""The fix cache: repairs that worked, and the tests that were written for each version."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from nitless.agents.repair import Tests
from nitless.change.source import Source
from nitless.debug.failure import Failure
from nitless.debug.program import Program
from nitless.store.cache import Cache


class Remembered(BaseModel):
    explanation: str
    encoded: str

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.encoded)


@dataclass(frozen=True)
class FixCache:
    cache: Cache
    program: Program
    # Whatever else decides how the program runs.
    setting: object
    # Of the other files that it uses. A fix is run again, but a test's expectations would go stale.
    surroundings: str

    def fix_for(self, failure: Failure) -> Remembered | None:
        with suppress(ValidationError):
            return Remembered.model_validate_json(
                self.cache.get("repair", self._key(failure)) or ""
            )
        return None

    def keep_fix(self, failure: Failure, fixed: Source, explanation: str) -> None:
        fix = Remembered(explanation=explanation, encoded=base64.b64encode(fixed.content).decode())
        self.cache.put("repair", self._key(failure), fix.model_dump_json().encode())

    def tests_for(self, source: Source) -> Tests | None:
        """Empty ones, if the model found nothing to test."""
        with suppress(ValidationError):
            return Tests.model_validate_json(self.cache.get("tests", self._tested(source)) or "")
        return None

    def keep_tests(self, source: Source, tests: Tests) -> None:
        self.cache.put("tests", self._tested(source), tests.model_dump_json().encode())

    def _tested(self, source: Source) -> object:
        return self._code(source), self.surroundings

    def _key(self, failure: Failure) -> object:
        return self._code(self.program.source), failure.normalised(self.program.path.name)

    def _code(self, source: Source) -> object:
        return self.program.language.name, hashlib.sha256(source.content).hexdigest(), self.setting
