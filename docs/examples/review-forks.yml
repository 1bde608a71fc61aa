# Comments on pull requests from forks too. Use it in place of review.yml, not beside it.
name: Nitless

on:
  pull_request_target:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write

# Two runs at once could both post the same comment.
concurrency:
  group: nitless-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # This job holds a write token on a stranger's behalf. Add no step that checks out, installs,
      # builds or tests the pull request.
      - uses: OWNER/nitless@main
