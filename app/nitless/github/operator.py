"""What whoever runs Nitless decides, as opposed to the repository."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from nitless.agents.endpoint import Endpoint
from nitless.change.model import Revisions
from nitless.config import Override, Settings
from nitless.finding import Progress
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.pull_api import PullApi
from nitless.github.records import recent_scores
from nitless.github.repo_api import RepoApi
from nitless.github.resolving import resolve_threads
from nitless.graders.imported.results import Run
from nitless.outcomes.learning import Learned
from nitless.outcomes.score import Score
from nitless.proofs.environment import Environment
from nitless.review.settings import Layer

if TYPE_CHECKING:
    from nitless.outcomes.ledger import Ledger
    from nitless.store.cache import Cache


@contextmanager
def _scratch_mirror(api: PullApi, pull: Pull) -> Iterator[Mirror]:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        yield Mirror(Path(scratch), pull.base.repo, api.host, pull.head.sha)


@dataclass(frozen=True)
class Operator:
    override: Override = lambda same: same
    endpoint: Endpoint | None = None
    progress: Progress = lambda _: None
    # Obey a command, but leave any review that it calls for to a run that waits its turn.
    defers_review: bool = False
    # Settings that lie under the organisation's and the repository's.
    defaults: Sequence[Layer] = ()
    open_mirror: Callable[[PullApi, Pull], AbstractContextManager[Mirror]] = _scratch_mirror
    # These two need more than the App's usual token allows.
    read_shared_settings: Callable[[RepoApi], bytes | None] = RepoApi.shared_settings
    resolve_threads: Callable[[PullApi, Collection[int]], None] = resolve_threads
    # The repository's own. With none, it is in NITLESS_HOME.
    cache: "Cache | None" = None
    # Told of each head that is about to be reviewed or skipped.
    on_head: Callable[[Pull], None] = lambda _: None
    # Where scores are kept. With none, GitHub's comments are the only record.
    ledger: "Ledger | None" = None
    # The same, for what shadow mode would have said.
    shadow_ledger: Callable[[], "Ledger | None"] = lambda: None
    # Where reviewed code may be run. With none, it never is.
    proof_env: Environment | None = None
    is_in_actions: bool = False
    # Whether the Action may have commented before, under its own account.
    succeeds_action: bool = False
    # Called before a change is graded, to install the analyzers that it needs.
    provide_tools: Callable[[Revisions, Settings], None] = lambda *_: None
    # Other tools' results, by the commit whose lines they name.
    imported: Mapping[str, Sequence[Run]] = field(default_factory=dict)

    def shadowed(self, pull: Pull) -> list[Score]:
        ledger = self.shadow_ledger()
        return list(ledger.scores(subject=str(pull.number))) if ledger else []

    def learned(self, api: PullApi, pull: Pull) -> Learned:
        lessons = self.ledger.lessons() if self.ledger else recent_scores(api)
        overrides = self.ledger.overrides() if self.ledger else ()
        return Learned(lessons, pull.updated_at, api.ref.number, overrides)
