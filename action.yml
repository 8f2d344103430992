name: harness gate
description: Fails a pull request that makes a benchmark slower, and says why in a comment
inputs:
  suite:
    description: The suite file
    required: true
  base-ref:
    description: What to compare with. By default the pull request's base, or the commit before a push.
  args:
    description: More options for `harness ab`, as a shell would split them
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  name:
    description: Tells the comments of several gates apart. By default, the job and the suite.
  package:
    description: What pip installs, unless `harness` is on PATH already
    default: harness-ml
  token:
    description: For the comment
    default: ${{ github.token }}
outputs:
  results:
    description: The folder with the comparison's Markdown, JSON and HTML
    value: ${{ steps.gate.outputs.results }}
runs:
  using: composite
  # Inputs reach the scripts as variables, so that no shell reads them as code.
  steps:
    - name: Install the harness
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        if ! command -v harness; then
          python3 -m venv --system-site-packages "$RUNNER_TEMP/harness"
          "$RUNNER_TEMP/harness/bin/pip" install --quiet --only-binary :all: -- "$PACKAGE"
          mkdir "$RUNNER_TEMP/harness-bin"
          ln -s "$RUNNER_TEMP/harness/bin/harness" "$RUNNER_TEMP/harness-bin"
          echo "$RUNNER_TEMP/harness-bin" >>"$GITHUB_PATH"
        fi
    - name: Compare
      id: gate
      shell: bash
      env:
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BASE_REF: ${{ inputs.base-ref }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: python3 "$GITHUB_ACTION_PATH/packaging/ci/github_gate.py"
