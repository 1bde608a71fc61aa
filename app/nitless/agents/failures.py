"""Why a model gave no usable answer. Each message follows the words "the model"."""

from nitless.errors import ToolError


class ModelError(ToolError):
    # The server's own words, for the operator's terminal only.
    said = ""


class OutageError(ModelError):
    """Further calls would only wait in the same way."""


class MisconfiguredError(OutageError):
    """The key, address or name is wrong, and will be on every run until the operator mends it."""


class BudgetError(ModelError):
    def __init__(self) -> None:
        super().__init__("has spent its token budget; review again, or raise NITLESS_TOKEN_BUDGET")
