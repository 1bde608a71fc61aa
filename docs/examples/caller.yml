# Save as .github/workflows/nitless.yml in each repository. It calls reusable.yml.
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
  nitless:
    uses: YOUR-ORGANISATION/.github/.github/workflows/nitless.yml@main
    secrets:
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
