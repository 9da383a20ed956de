// Runs test/compose: the shipped Dockerfile and docker-compose.yml, with docker-compose on podman. It needs no image
// registry, since the base image is made here. The containers get namespaces of their own, which end with the test.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const root = fileURLToPath(new URL('..', import.meta.url));
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
const PACKAGES = 'podman runc netavark aardvark-dns catatonit iptables iproute2 mmdebstrap';

function refuse(advice) {
  console.error(advice);
  process.exit(1);
}

function find(name, path) {
  const places = path.split(delimiter).map((folder) => join(folder, name));
  return places.find(existsSync);
}

if (process.getuid?.() !== 0) refuse('This suite makes namespaces and containers, so run it as root.');
if (!['podman', 'runc', 'catatonit', 'iptables', 'mmdebstrap'].every((name) => find(name, SYSTEM_PATH)))
  refuse(`This suite needs Debian, and: apt-get install ${PACKAGES}`);
const compose =
  find('docker-compose', `${root}.cache/docker-compose/bin:${process.env.PATH}`) ??
  refuse('This suite needs Docker Compose 2.24 or later on PATH, as docker-compose.');

const { makeBaseFiles } = (await runnerImport(join(root, 'test/compose/base-files.ts'))).module;
// Outside the checkout, so that every clone on this machine shares it.
const base = await makeBaseFiles(join(homedir(), '.cache/crewbus/compose-test'));

const home = mkdtempSync(join(tmpdir(), 'crewbus-compose-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
// Node's own folder may hold agent CLIs, and this machine's variables may hold keys. The test gets neither.
symlinkSync(process.execPath, join(home, 'node'));
symlinkSync(compose, join(home, 'docker-compose'));
const env = { PATH: `${home}:${SYSTEM_PATH}`, HOME: home, LANG: 'C.UTF-8', NO_COLOR: process.env.NO_COLOR };
Object.assign(env, { CREWBUS_TEST_BASE: base, CREWBUS_NATS_SERVER: join(base, 'usr/local/bin/nats-server') });

const apart = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
const ownFolders = 'for folder in /run /dev/shm; do mount -t tmpfs none $folder; done';
const start = ['sh', '-ec', `ip link set lo up; ${ownFolders}; exec catatonit -- "$@"`, 'sh'];
const vitest = ['node', 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/compose/vitest.config.js'];
const args = [...apart, ...start, ...vitest, ...process.argv.slice(2)];
process.exit(spawnSync('unshare', args, { cwd: root, env, stdio: 'inherit' }).status ?? 1);
