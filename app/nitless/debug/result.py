"""What `debug_file` returns and `--report` holds. Fields may be added; none may change."""

from typing import Literal, TypedDict

VERSION = 1
Status = Literal["clean", "fixed", "failed"]


class Scored(TypedDict):
    summary: str
    score: int
    # Of "parses", "small", "runs" and "tests", those that it earned.
    points: dict[str, int]
    verdict: str
    applied: bool


class Round(TypedDict):
    error_output: str
    explanation: str
    candidates: list[Scored]


class TestsRun(TypedDict):
    # The user's command, or else what the model wrote.
    command: str | None
    code: str
    prints: list[str]
    passed: list[str]
    failed: list[str]


class Result(TypedDict):
    version: int
    status: Status
    explanation: str
    fixed_code: str | None
    unified_diff: str
    iteration: int
    cache_hit: bool
    confidence_scores: list[int]
    error_output: str
    # False if the model failed.
    complete: bool
    backup: str | None
    language: str
    rounds: list[Round]
    tests: TestsRun | None
    usage: dict[str, object]
