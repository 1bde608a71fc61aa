name: Nitless
description: Reviews a pull request. Few comments, real defects, checked fixes.
branding:
  icon: check-circle
  color: green

inputs:
  github-token:
    description: Needs read access to contents and, to comment, write access to pull requests.
    default: ${{ github.token }}
  fail-on:
    description: >-
      Fail when a finding of this severity or more stands: never, low, medium, high or critical.
      If empty, the repository's settings decide.
    default: ""
  fail-on-incomplete:
    description: >-
      Fail when part of the review could not run: true or false.
      If empty, the repository's settings decide.
    default: ""
  max-comments:
    description: >-
      The most threads to open, from 0 to 25. If empty, the repository's settings decide.
    default: ""
  min-severity:
    description: >-
      The lowest severity that opens a thread: low, medium, high or critical.
      If empty, the repository's settings decide.
    default: ""
  mode:
    description: >-
      threads, summary (open no thread) or shadow (post nothing, and never fail on a finding).
      If empty, the repository's settings decide.
    default: ""
  model:
    description: The model to consult. If empty, NITLESS_MODEL; without either, no model is used.
    default: ""
  base-url:
    description: The model's OpenAI-compatible address. If empty, OPENAI_BASE_URL, or else OpenAI's.
    default: ""
  api-key:
    description: The model's key, from a secret. If empty, OPENAI_API_KEY.
    default: ""
  token-budget:
    description: The most tokens to spend on one review. If empty, NITLESS_TOKEN_BUDGET.
    default: ""
  proof-env:
    description: >-
      A prepared Python environment, in which tests of findings and fixes are run in a sandbox.
      If empty, NITLESS_PROOF_ENV; without either, no code is run. A fork's never is.
    default: ""
  sarif:
    description: >-
      Other tools' SARIF 2.1.0 files, one path on each line, made from the pull request's head.
      What the change introduced is reported like any other finding.
    default: ""
  defer-review:
    description: >-
      If true, obey a comment's command but leave any review that it calls for to another job,
      and set the review-deferred output.
    default: "false"

outputs:
  findings:
    description: The number of findings that stand at the head commit.
    value: ${{ steps.review.outputs.findings }}
  new-findings:
    description: The number of findings that this run was the first to report.
    value: ${{ steps.review.outputs.new-findings }}
  complete:
    description: Whether every part of the review ran, as true or false.
    value: ${{ steps.review.outputs.complete }}
  head:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.head }}
  report:
    description: The path of the report as JSON.
    value: ${{ steps.review.outputs.report }}
  sarif:
    description: The path of the report as SARIF 2.1.0.
    value: ${{ steps.review.outputs.sarif }}
  review-deferred:
    description: With defer-review, true if the comment calls for a review; otherwise empty.
    value: ${{ steps.review.outputs.review-deferred }}

# The workspace may hold the pull request's files, so every script runs outside it, under
# `python -I`, and in sh, which ignores BASH_ENV. Without update-environment, an interpreter in a
# self-hosted tool cache finds its own library only through LD_LIBRARY_PATH.
runs:
  using: composite
  steps:
    - name: Find Python
      id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        # Newer than Nitless needs, so that the analyzers can parse newer syntax.
        python-version: "3.14"
        update-environment: false
        token: ""
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""
        # When it has to download Python, it runs that Python and its pip.
        PYTHONHOME: ""
        PYTHONPATH: ""
        PIP_PREFIX: ""
        PIP_TARGET: ""
        PIP_USER: "0"

    - name: Locate the install
      id: locate
      shell: sh
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""
        INPUT_MODEL: ${{ inputs.model }}
        INTERPRETER: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${INTERPRETER%/bin/*}/lib"
        exec "$INTERPRETER" -I "$GITHUB_ACTION_PATH/scripts/action.py" locate

    - name: Restore the install
      id: restore
      if: steps.locate.outputs.ready != 'true'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.path }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""

    - name: Install Nitless
      id: install
      if: steps.locate.outputs.ready != 'true'
      shell: sh
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""
        INTERPRETER: ${{ steps.python.outputs.python-path }}
        NITLESS_VENV: ${{ steps.locate.outputs.path }}
      run: |
        export LD_LIBRARY_PATH="${INTERPRETER%/bin/*}/lib"
        exec "$INTERPRETER" -I "$GITHUB_ACTION_PATH/scripts/action.py" install

    # Saved before the review, which may fail the job. A pull_request_target or issue_comment job
    # would write to the default branch's cache, which a run that a stranger can start should not do.
    - name: Save the install
      id: save
      if: >-
        steps.locate.outputs.ready != 'true' && steps.restore.outputs.cache-hit != 'true'
        && github.event_name != 'pull_request_target' && github.event_name != 'issue_comment'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.path }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""

    - name: Restore what the model has read
      id: recall
      if: steps.locate.outputs.memory != ''
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: nitless-memory-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: nitless-memory-
        path: ${{ steps.locate.outputs.memory }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""

    - name: Review
      id: review
      shell: sh
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_INCOMPLETE: ${{ inputs.fail-on-incomplete }}
        INPUT_MAX_COMMENTS: ${{ inputs.max-comments }}
        INPUT_MIN_SEVERITY: ${{ inputs.min-severity }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_DEFER_REVIEW: ${{ inputs.defer-review }}
        # Not under their own names, where an empty input would hide the job's variable.
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_TOKEN_BUDGET: ${{ inputs.token-budget }}
        INPUT_PROOF_ENV: ${{ inputs.proof-env }}
        INPUT_SARIF: ${{ inputs.sarif }}
        NITLESS_MEMORY: ${{ steps.locate.outputs.memory }}
        NITLESS_TOOLS: ${{ runner.temp }}/nitless-tools
        INTERPRETER: ${{ steps.python.outputs.python-path }}
        NITLESS_VENV: ${{ steps.locate.outputs.path }}
      run: |
        export LD_LIBRARY_PATH="${INTERPRETER%/bin/*}/lib"
        export NITLESS_PIP_INDEX_URL="${PIP_INDEX_URL-}" NITLESS_PIP_CERT="${PIP_CERT-}"
        export NITLESS_PIP_TRUSTED_HOST="${PIP_TRUSTED_HOST-}"
        exec "$INTERPRETER" -I "$GITHUB_ACTION_PATH/scripts/action.py" review

    - name: Save what the model has read
      id: remember
      if: steps.locate.outputs.memory != '' && steps.review.outputs.head != ''
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: nitless-memory-${{ github.run_id }}-${{ github.run_attempt }}
        path: ${{ steps.locate.outputs.memory }}
      env:
        GITHUB_TOKEN: ""
        OPENAI_API_KEY: ""
