name: donegate
description: Run the base branch's checks on this change, and flag weakened tests and checks.
inputs:
  base:
    description: The revision that supplies the config and the base. Default is the pull request's.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  fail-on-flags:
    description: With "false", flags are annotated but fail the job only together with a check.
    default: "true"
  python:
    description: A Python 3.11 or newer, for donegate itself.
    default: python3
outputs:
  outcome:
    description: verified, skipped, unverified or broken.
    value: ${{ steps.verify.outputs.outcome }}
runs:
  using: composite
  steps:
    - name: Install donegate
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/donegate"
        "$RUNNER_TEMP/donegate/bin/python" -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - name: Verify
      id: verify
      shell: bash
      env:
        DONEGATE_BASE: ${{ inputs.base }}
        DONEGATE_FAIL_ON_FLAGS: ${{ inputs.fail-on-flags }}
      run: |
        "$RUNNER_TEMP/donegate/bin/donegate" verify --base="$DONEGATE_BASE" || {
          [ "$DONEGATE_FAIL_ON_FLAGS" = false ] && grep -qx only-flags=true "$GITHUB_OUTPUT"
        }
