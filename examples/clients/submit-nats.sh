#!/bin/sh
# Needs the nats CLI and jq.
# sh submit-nats.sh STATE/endpoints.json ID "GOAL"
set -eu
NATS_URL=$(jq -r .nats_url "$1") NATS_USER=$(jq -r .nats_user "$1") NATS_PASSWORD=$(jq -r .nats_pass "$1")
export NATS_URL NATS_USER NATS_PASSWORD

# The CLI expands {{...}} in a body as a template, so braces in the text are written as JSON escapes.
request=$(jq -cn --arg id "$2" --arg goal "$3" '{v: 1, id: $id, type: "run_request", payload: {goal: $goal}}' |
  sed 's/{{/\\u007b\\u007b/g')
nats request --raw --timeout 30s crewbus.submit "$request"
