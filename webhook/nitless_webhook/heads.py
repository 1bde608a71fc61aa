"""The heads that deliveries named. GitHub's API can lag behind them, so each is looked for."""

from typing import Self

from pydantic import BaseModel

_MOST = 20


class Heads(BaseModel):
    named: list[str] = []
    # Those that a later push replaced.
    replaced: list[str] = []
    # How often they were looked for in vain.
    looks: int = 0

    def __or__(self, other: Self) -> Self:
        replaced = [*self.replaced, *other.replaced]
        named = [head for head in (*self.named, *other.named) if head not in replaced]
        return type(self)(
            named=list(dict.fromkeys(named))[-_MOST:],
            replaced=list(dict.fromkeys(replaced))[-_MOST:],
            looks=min(self.looks, other.looks),
        )
