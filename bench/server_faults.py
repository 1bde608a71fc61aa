"""Whether reviews survive kills, outages and bad deliveries: `python -m bench.server_faults`.

The seed fixes the faults and their order. Where a timed kill lands still depends on the machine.
"""

from collections import Counter
from contextlib import suppress
from statistics import median

from bench.server_rig import Result, Rig, command_line, is_reviewed, report
from bench.server_storm import Storm
from tests.app.deployment import wait_until
from tests.standin.pull import Pull

_MOST_RESUME_SECONDS = 60
# Two passes of the sweep that asks for redeliveries.
_SETTLE_SECONDS = 300


def repeats(pull: Pull) -> list[str]:
    heads = {commit.sha for commit in pull.commits()}
    posted = [
        *(f"thread on {comment.path}" for comment in pull.review_comments),
        *(f"review of {review.commit_id[:7]}" for review in pull.reviews),
        *(f"check of {run.head_sha[:7]}" for sha in heads for run in pull.repo.check_runs(sha)),
        *("summary" for _ in pull.issue_comments),
    ]
    return [f"{pull.branch}: {what}" for what, times in Counter(posted).items() if times > 1]


def measure(rig: Rig, size: int, seed: int) -> Result:
    storm = Storm(rig, seed)
    for _ in range(size):
        storm.round()
    sent = {delivery.guid for delivery in rig.app.deliveries}
    # Whatever is still undone shows in the figures.
    with suppress(TimeoutError):
        wait_until(lambda: sent <= rig.stored(), "the redeliveries", _SETTLE_SECONDS)
        rig.deployment.wait_until_idle()
    statuses = Counter(request.status for request in rig.github.requests)
    runs = [run for repo in rig.repos for run in repo.check_runs()]
    resumed = storm.resume_seconds
    wrong = {
        "unreviewed": [p.branch for p in storm.pulls if not (is_reviewed(p) and p.issue_comments)],
        "posted_twice": [each for pull in storm.pulls for each in repeats(pull)],
        "hanging_checks": [run.head_sha for run in runs if run.status != "completed"],
        "lost_deliveries": sorted(sent - rig.stored()),
        "jobs_set_aside": [
            note for (note,) in rig.deployment.sql("SELECT note FROM jobs WHERE state = 'failed'")
        ],
    }
    figures = {
        "seed": seed,
        "kills": dict(storm.kills),
        "broker_flushes": storm.flushes,
        "bad_gateways": statuses[502],
        "rate_limits": statuses[403],
        "deliveries": len(rig.app.deliveries),
        "distinct_deliveries": len(sent),
        "redeliveries": sum(delivery.redelivery for delivery in rig.app.deliveries),
        "pulls": len(storm.pulls),
        "jobs_killed": len(resumed),
        "p50_resume_seconds": median(resumed or [0]),
        "most_resume_seconds": max(resumed, default=0),
        **wrong,
    }
    return figures, {
        # Otherwise the rest would prove nothing.
        "the faults struck": bool(resumed and statuses[502] and statuses[403]),
        "resumed within 60 s": figures["most_resume_seconds"] < _MOST_RESUME_SECONDS,
        **{f"no {name.replace('_', ' ')}": not found for name, found in wrong.items()},
    }


if __name__ == "__main__":
    parser = command_line(__doc__, "kills", 20, 1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    report(options, lambda rig: measure(rig, options.size, options.seed), 600 + 120 * options.size)
