"""Keeping the model's memory of a branch or pull request in the local cache."""

from pydantic import ValidationError

from nitless.agents.client import Model
from nitless.agents.memory import Memory
from nitless.review.report import Report


def cached_memory(model: Model | None, subject: str) -> Memory:
    try:
        return Memory.model_validate_json((model and model.cache.get("memory", subject)) or "{}")
    except ValidationError:
        return Memory()


def cache_memory(model: Model | None, subject: str, report: Report) -> None:
    # After a failed call, the same prompts again cost nothing where the reply cache has them.
    if model and report.model and not report.model.has_failed_calls:
        model.cache.put("memory", subject, report.memory.model_dump_json().encode())
