# Nitless reviews its own pull requests. These jobs hold a write token on a stranger's behalf, so
# they check out only the default branch, whose Action reads the change as data. `$/` in place
# of `./` would take the Action from the workflow's commit, which for a thread's comment is the change.
name: Nitless

on:
  # Under `pull_request`, the change would supply this file, and a fork would get no comments.
  pull_request_target: # zizmor: ignore[dangerous-triggers]
    types: [opened, synchronize, reopened, ready_for_review, edited, closed]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  # In no concurrency group, so that a comment cannot cancel or displace a review.
  command:
    name: command
    if: >-
      contains(github.event.comment.body, '/nitless')
      && (github.event.issue.pull_request || github.event.pull_request)
    permissions:
      contents: read
      pull-requests: write # To reply.
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      review: ${{ steps.nitless.outputs.review-deferred }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: nitless
        uses: ./ # zizmor: ignore[self-repository]
        with:
          defer-review: true

  review:
    # A comment's run must not stand in for the required check, `review`.
    name: ${{ github.event.comment && 'review on request' || 'review' }}
    needs: command
    if: ${{ !cancelled() && (!github.event.comment || needs.command.outputs.review == 'true') }}
    # Two reviews at once could both post the same comment. Only a push outdates one.
    concurrency:
      group: nitless-${{ github.event.pull_request.number || github.event.issue.number }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    permissions:
      contents: read
      pull-requests: write # To post and edit comments.
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
