"""Resolving our own threads, which would otherwise block a merge."""

from collections.abc import Collection

from nitless.errors import ToolError
from nitless.github.client import ForbiddenError
from nitless.github.pull_api import PullApi

_RESOLVE = """
mutation($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { clientMutationId } }
"""


class CannotResolveError(ToolError):
    def __init__(self) -> None:
        super().__init__(
            "Fixed threads stay open, as resolving them needs the permission `contents: write`;"
            " grant it, or turn `resolve_threads` off."
        )


def resolve_threads(api: PullApi, comment_ids: Collection[int]) -> None:
    """Those that these comments open."""
    for thread in api.review_threads(
        "id isResolved comments(first: 1) { nodes { fullDatabaseId } }"
    ):
        ids = {int(comment["fullDatabaseId"]) for comment in thread["comments"]["nodes"] if comment}
        if not thread["isResolved"] and not ids.isdisjoint(comment_ids):
            try:
                api.mutate(_RESOLVE, thread=thread["id"])
            except ForbiddenError as error:
                raise CannotResolveError from error
