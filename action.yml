name: Nitless
description: Reviews a Python pull request. Few comments, real defects, checked fixes.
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

    - name: Install Nitless
      id: install
      if: steps.locate.outputs.ready != 'true'
      shell: sh
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ""
        INTERPRETER: ${{ steps.python.outputs.python-path }}
        NITLESS_VENV: ${{ steps.locate.outputs.path }}
      run: |
        export LD_LIBRARY_PATH="${INTERPRETER%/bin/*}/lib"
        exec "$INTERPRETER" -I "$GITHUB_ACTION_PATH/scripts/action.py" install

    # Saved before the review, which may fail the job. A pull_request_target job would write to the
    # default branch's cache, which a run that a stranger can start should not do.
    - name: Save the install
      id: save
      if: >-
        steps.locate.outputs.ready != 'true' && steps.restore.outputs.cache-hit != 'true'
        && github.event_name != 'pull_request_target'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.path }}
      env:
        GITHUB_TOKEN: ""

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
        INTERPRETER: ${{ steps.python.outputs.python-path }}
        NITLESS_VENV: ${{ steps.locate.outputs.path }}
      run: |
        export LD_LIBRARY_PATH="${INTERPRETER%/bin/*}/lib"
        exec "$INTERPRETER" -I "$GITHUB_ACTION_PATH/scripts/action.py" review
