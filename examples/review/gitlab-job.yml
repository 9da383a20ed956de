# Reviews each merge request. Add it to .gitlab-ci.yml, and set two CI/CD variables:
#   CREWBUS_SOURCE: what "npm install" takes for Crewbus, such as a git URL with a commit
#   ANTHROPIC_API_KEY, masked
crewbus-review:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  interruptible: true
  timeout: 30m
  before_script:
    - npm install --prefix /tmp/tools "${CREWBUS_SOURCE:?}" @anthropic-ai/claude-code
    - export PATH="/tmp/tools/node_modules/.bin:$PATH"
  script:
    # The first is set only where the pipeline runs on the merged result.
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # The target is checked out, so its team file chooses the reviewers and the change can't choose its own.
    - git checkout --quiet --detach "$target"
    - status=0
    - crewbus review "$target...$CI_COMMIT_SHA" > crewbus-review.md || status=$?
    - cat crewbus-review.md
    - exit "$status"
  artifacts:
    when: always
    expose_as: Crewbus review
    paths: [crewbus-review.md]
