name: Nitless

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, closed]
  merge_group:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions:
  contents: read
  pull-requests: write

jobs:
  # In no concurrency group, so that a comment cannot cancel or displace a review.
  command:
    if: >-
      contains(github.event.comment.body, '/nitless')
      && (github.event.issue.pull_request || github.event.pull_request)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      review: ${{ steps.nitless.outputs.review-deferred }}
    steps:
      - id: nitless
        uses: OWNER/nitless@main
        with:
          defer-review: true

  review:
    # A comment's run must not stand in for the required check, `review`.
    name: ${{ github.event.comment && 'review on request' || 'review' }}
    needs: command
    if: ${{ !cancelled() && (!github.event.comment || needs.command.outputs.review == 'true') }}
    # Two reviews at once could both post the same comment. Only a push outdates one.
    concurrency:
      group: nitless-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: OWNER/nitless@main
