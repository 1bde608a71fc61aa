# Save as .github/workflows/nitless.yml in your organisation's .github repository.
name: Nitless

on:
  workflow_call:
    secrets:
      OPENAI_API_KEY:
        required: false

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
          model: ${{ vars.NITLESS_MODEL }}
          base-url: ${{ vars.OPENAI_BASE_URL }}
          api-key: ${{ secrets.OPENAI_API_KEY }}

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
        with:
          model: ${{ vars.NITLESS_MODEL }}
          base-url: ${{ vars.OPENAI_BASE_URL }}
          api-key: ${{ secrets.OPENAI_API_KEY }}
          token-budget: 200000
