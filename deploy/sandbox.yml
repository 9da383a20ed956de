# Lets Crewbus's sandbox work inside the runners and the checker. Put this in .env:
#   COMPOSE_FILE=docker-compose.yml:deploy/sandbox.yml
# The sandbox makes namespaces and mounts its own /proc, which Docker's default profiles forbid.
x-nesting: &nesting
  security_opt:
    - seccomp=unconfined
    - apparmor=unconfined
    # Podman 4 calls it unmask=ALL.
    - ${CREWBUS_UNMASK:-systempaths=unconfined}

services:
  runner: *nesting
  checker: *nesting
