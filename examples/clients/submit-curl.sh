#!/bin/sh
# Needs curl and jq.
# sh submit-curl.sh STATE/endpoints.json ID "GOAL"
set -eu
# The token goes in on standard input, where other users can't read it as they can a command line.
jq -r '"Authorization: Bearer " + .http_token' "$1" |
  curl --silent --show-error --fail-with-body --header @- \
    --header "Idempotency-Key: $(jq -rn --arg id "$2" '$id | @uri')" --header 'Content-Type: application/json' \
    --data-raw "$(jq -cn --arg goal "$3" '{goal: $goal}')" "$(jq -r .http_url "$1")/api/runs"
