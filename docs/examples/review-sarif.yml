# Reviews, fails on serious findings, and sends every finding to code scanning.
name: Nitless

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write
  security-events: write
  # The upload needs this one only in a private repository.
  actions: read

# Two runs at once could both post the same comment.
concurrency:
  group: nitless-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - id: nitless
        uses: OWNER/nitless@main
        with:
          fail-on: high

      # Also when fail-on has failed the step above.
      - if: ${{ !cancelled() && steps.nitless.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.nitless.outputs.sarif }}
          category: nitless
          # The line numbers are those of the head, not of GitHub's test merge.
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ steps.nitless.outputs.head }}
