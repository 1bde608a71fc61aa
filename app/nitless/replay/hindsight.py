"""What later history did to a past change's findings, by the same rules as on a pull request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nitless.change.model import Revisions
from nitless.finding import Progress, Skipped
from nitless.graders.grader import Grader
from nitless.outcomes.following import follow, moment_of
from nitless.outcomes.judging import Check, Ending, Feedback, Story, hiding_secrets, judge
from nitless.outcomes.score import Comment, Outcome, Score
from nitless.outcomes.trail import Trail
from nitless.replay.bisecting import turning_point
from nitless.replay.history import Timeline
from nitless.review.pipeline import review
from nitless.review.rechecking import recheck, remark_at_head
from nitless.review.settings import LoadedSettings


@dataclass(frozen=True)
class Hindsight:
    timeline: Timeline
    loaded: LoadedSettings
    # The comments on one change, each with the other files in which its fault shows.
    comments: Mapping[Comment, Sequence[str]]
    graders: Sequence[Grader]
    progress: Progress
    # Of graders that could not check again, which leaves the outcomes in doubt.
    failures: list[Skipped] = field(default_factory=list)
    _judged: dict[str, dict[Comment, Score]] = field(default_factory=dict)

    def scores(self) -> list[Score]:
        """Judged at the tip. The evidence is from the commit that brought the outcome about."""
        return [self._dated(*each) for each in self._scores_at(self.timeline.tip).items()]

    def _dated(self, comment: Comment, score: Score) -> Score:
        if score.outcome == Outcome.IGNORED:
            return score
        commit = turning_point(
            self.timeline,
            comment.commit,
            lambda commit: self._scores_at(commit)[comment].outcome == score.outcome,
            {comment.path, score.evidence.path or comment.path, *self.comments[comment]},
            score.evidence.before,
        )
        return self._scores_at(commit)[comment].model_copy(update={"churn": score.churn})

    def _scores_at(self, head: str) -> dict[Comment, Score]:
        if head not in self._judged:
            self._judged[head] = self._judge(head)
        return self._judged[head]

    def _judge(self, head: str) -> dict[Comment, Score]:
        repository = self.timeline.repository
        stories = follow(repository, list(self.comments), head, self.loaded.settings)
        stories = hiding_secrets(stories)
        checks, moment = self._checks(stories, head), moment_of(repository, head)
        return {
            story.comment: judge(story, check, Feedback(), Ending.MERGED, moment)
            for story, check in zip(stories, checks, strict=True)
        }

    def _checks(self, stories: Sequence[Story], head: str) -> list[Check]:
        """A review from the change's own base to a later commit, of the files concerned."""
        if not stories or not (base := stories[0].comment.base):
            return []
        repository, commit = self.timeline.repository, stories[0].comment.commit
        paths = {path for c, others in self.comments.items() for path in (c.path, *others)}
        renames = Trail.between(repository, commit, head, (), paths)
        later = (*map(renames.renamed, paths), *(story.trace.path for story in stories))
        # What the change itself deleted or renamed may be the cause.
        causes = repository.fields(
            "diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", base, commit
        )
        only = frozenset({*paths, *filter(None, later), *causes})
        wanted = {"ruff", *(comment.source for comment in self.comments)}
        graders = [grader for grader in self.graders if grader.name in wanted]
        revisions = Revisions(repository, base, head, only=only)
        report = review(revisions, self.loaded, self.progress, graders=graders, with_fixes=False)
        self.failures.extend(each for each in report.failures if each.what in wanted)
        remarks = [remark_at_head(story) for story in stories]
        return list(recheck(report, remarks).values())
