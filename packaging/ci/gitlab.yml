# A job that extends this one fails a merge request that makes a benchmark slower. It sets
# HARNESS_SUITE, and may set the other variables and its own image.
.harness-gate:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    HARNESS_PACKAGE: harness-ml  # what pip installs, unless the image has `harness`
    HARNESS_ARGS: ""             # more options for `harness ab`
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - 'command -v harness || python3 -m pip install --quiet --only-binary :all: "$HARNESS_PACKAGE"'
    # Only a pipeline for merged results has the first variable, and it runs on top of that commit.
    - >
      harness ab "$HARNESS_SUITE" --report junit --report html $HARNESS_ARGS
      --base-ref "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
  artifacts:
    when: always
    paths: [harness-results/]
    reports: {junit: harness-results/comparison.xml}
