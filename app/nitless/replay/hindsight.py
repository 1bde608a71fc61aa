"""What later history did to a past change's findings, by the same rules as on a pull request."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from nitless.change.model import Revisions
from nitless.github.history import Remark
from nitless.github.reconciling import recheck
from nitless.github.scoring import where_now
from nitless.graders.registry import GRADERS
from nitless.outcomes.following import follow, moment_of
from nitless.outcomes.judging import Check, Ending, Feedback, Story, judge
from nitless.outcomes.score import Comment, Outcome, Score
from nitless.outcomes.trail import Trail
from nitless.replay.history import Timeline
from nitless.review.pipeline import review
from nitless.review.settings import LoadedSettings


@dataclass(frozen=True)
class Hindsight:
    timeline: Timeline
    loaded: LoadedSettings
    # The comments on one change, each with the other files in which its fault shows.
    comments: Mapping[Comment, Sequence[str]]

    def scores(self) -> list[Score]:
        """Judged at the tip. The evidence is from the commit that brought the outcome about."""
        scores_at = cache(self._scores_at)
        scores = []
        for comment, score in scores_at(self.timeline.tip).items():
            commits = [] if score.outcome == Outcome.IGNORED else self._candidates(score)

            def has_outcome(commit: str, comment: Comment = comment, score: Score = score) -> bool:
                return scores_at(commit)[comment].outcome == score.outcome

            if commits and not has_outcome(commits[-1]):
                commits = self.timeline.after(comment.commit)
            if (first := bisect_left(commits, True, key=has_outcome)) < len(commits):
                score = scores_at(commits[first])[comment].model_copy(update={"churn": score.churn})
            scores.append(score)
        return scores

    def _candidates(self, score: Score) -> list[str]:
        paths = {score.path, score.evidence.path or score.path}
        return self.timeline.after(score.commit, paths)

    def _scores_at(self, head: str) -> dict[Comment, Score]:
        repository = self.timeline.repository
        stories = follow(repository, list(self.comments), head, self.loaded.settings)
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
        graders = [grader for grader in GRADERS if grader.name in wanted]
        revisions = Revisions(repository, base, head, only=only)
        report = review(revisions, self.loaded, graders=graders, with_fixes=False)
        remarks = [where_now(self._remark(story.comment), story) for story in stories]
        return list(recheck(report, remarks).values())

    def _remark(self, comment: Comment) -> Remark:
        return Remark(
            fingerprint=comment.fingerprint,
            family=comment.family,
            path=comment.path,
            line=comment.line,
            grader=comment.source,
            elsewhere=bool(self.comments[comment]),
        )
