# Reviews each pull request. Copy it to .github/workflows/crewbus-review.yml, and set in the repository's settings:
#   the variable CREWBUS_SOURCE: what "npm install" takes for Crewbus, such as a git URL with a commit
#   the secret ANTHROPIC_API_KEY
name: Crewbus review

on: pull_request

permissions:
  contents: read
  security-events: write

concurrency:
  group: crewbus-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # The target is checked out, so its team file chooses the reviewers and the change can't choose its own.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Install Crewbus and a reviewer
        env:
          CREWBUS_SOURCE: ${{ vars.CREWBUS_SOURCE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/tools" "${CREWBUS_SOURCE:?}" @anthropic-ai/claude-code
          echo "$RUNNER_TEMP/tools/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Review
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          RANGE: ${{ github.event.pull_request.base.sha }}...${{ github.event.pull_request.head.sha }}
        run: |
          status=0
          crewbus review "$RANGE" --format sarif > "$RUNNER_TEMP/review.sarif" || status=$?
          crewbus report >> "$GITHUB_STEP_SUMMARY" || true
          exit "$status"

      # Leave this step out if the repository has no code scanning.
      - name: Show the findings on the pull request
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/review.sarif
          category: crewbus
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
