"""A simulated team on the stand-in. It dislikes `is-literal` and mends `undefined-name`."""

from nitless.config import Settings
from nitless.github.markers import ThreadMarker
from nitless.outcomes.learning import RETRIAL_EVERY, Learned
from tests.github.samples import BROKEN, CLEAN, FIXABLE
from tests.learning.support import several
from tests.reports.support import a_finding
from tests.standin.records import Reaction

UNWANTED, USEFUL = "is-literal", "undefined-name"


def threads(pull):
    """Ours, by family."""
    markers = ((ThreadMarker.read(comment.body), comment) for comment in pull.review_comments)
    return {marker.family: comment for marker, comment in markers if marker}


def react(pull, thread, content, *logins):
    site = pull.site
    thread.reactions += [Reaction(site.next_id(), each, content, site.tick()) for each in logins]


def is_retrial(number):
    finding = a_finding(family=UNWANTED)
    return not Learned(several(5), pull=number).withholds(finding, Settings())


class Team:
    """`deliver` hands a pull request's event to the Action or the App."""

    def __init__(self, repo, deliver):
        self.repo, self._deliver = repo, deliver

    def propose(self, **options):
        number = len(self.repo.pulls) + 1
        files = {f"paid{number}.py": FIXABLE, f"cart{number}.py": BROKEN}
        self.repo.commit(f"change{number}", files)
        pull = self.repo.open_pull(f"change{number}", **options)
        self._deliver(pull, "opened")
        return pull

    def finish(self, pull, rejects=True):
        files = {f"cart{pull.number}.py": CLEAN}
        if (thread := threads(pull).get(UNWANTED)) and rejects:
            react(pull, thread, "-1", "maya")
        elif thread:
            files[thread.path] = FIXABLE.replace(" is ", " == ")
        self.repo.commit(pull.branch, files)
        pull.merge()
        self._deliver(pull, "closed")

    def skip_to_retrial(self):
        self.repo.commit("other", {"NEWS": "Nothing to review.\n"})
        for _ in range(RETRIAL_EVERY):
            if not is_retrial(len(self.repo.pulls) + 1):
                self.repo.open_pull("other").close()

    def reject_until_quiet(self):
        """The families that got a thread on each pull request."""
        said = []
        while len(said) <= 10 and all(UNWANTED in families for families in said):
            said.append(set(threads(pull := self.propose())))
            self.finish(pull)
        return said

    def change_its_mind(self):
        """The same, for a retrial and the pull request after it."""
        self.skip_to_retrial()
        self.finish(retrial := self.propose(), rejects=False)
        return [set(threads(pull)) for pull in (retrial, self.propose())]
