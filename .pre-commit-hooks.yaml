- id: nitless
  name: Nitless
  description: Reviews the staged changes, and only what they broke.
  entry: nitless review --staged
  args: [--fail-on, medium]
  language: python
  pass_filenames: false
  # A commit that only deletes files can break their users.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
