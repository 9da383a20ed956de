# Puts the demo's project into the volume that the merger has when it is given no repository.
set -eu

if [ -n "$OWN_REPOSITORY" ]; then
  echo 'crewbus: the demo would give its goal to your own repository; unset CREWBUS_REPO and CREWBUS_REMOTE' >&2
  exit 2
fi

cd /repo
git rev-parse --quiet --verify HEAD >/dev/null 2>&1 && exit 0
cp -R /opt/crewbus/examples/demo/. .
git init --quiet --initial-branch=main
git add --all
git -c user.name=Crewbus -c user.email=crewbus@crewbus.invalid commit --quiet --message 'Start the shop'
