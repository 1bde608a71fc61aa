"""A local GitHub for tests: real git over HTTP, REST and GraphQL, with GitHub's refusals."""

from .accounts import CONTENTS_WRITE, READ_ONLY, WRITE
from .hub import GitHubStandIn

__all__ = ["CONTENTS_WRITE", "READ_ONLY", "WRITE", "GitHubStandIn"]
