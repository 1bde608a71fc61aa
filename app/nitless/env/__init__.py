"""A training environment for code reviewers. Importing this registers it with Gymnasium.

The Python API is the names in `__all__`. Every submodule is private and may change in any release.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from nitless.errors import needs_extra

if TYPE_CHECKING:
    from nitless.env.gym.analysis import CodeAnalysisEnv, compute_reward
    from nitless.env.gym.review import CodeReviewEnv

__all__ = ["CodeAnalysisEnv", "CodeReviewEnv", "compute_reward"]

if find_spec("gymnasium"):
    import gymnasium

    gymnasium.register("nitless/CodeAnalysis-v0", "nitless.env:CodeAnalysisEnv")
    gymnasium.register("nitless/CodeReview-v0", "nitless.env:CodeReviewEnv")


def __getattr__(name: str) -> object:
    """The rest of the package works without Gymnasium."""
    if name not in __all__:
        raise AttributeError(f"module 'nitless.env' has no attribute {name!r}")
    if not find_spec("gymnasium"):
        raise ModuleNotFoundError(needs_extra(name, "env"), name="gymnasium")
    module = "review" if name == "CodeReviewEnv" else "analysis"
    return getattr(import_module(f"nitless.env.gym.{module}"), name)
