import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { launch } from '../hosts/deployment.ts';

const SYSTEM = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };

const entering = (pid, ...namespaces) => ['nsenter', '-t', String(pid), '-U', '--preserve-credentials', ...namespaces];
const run = async ([program, ...args], env = SYSTEM) => (await promisify(execFile)(program, args, { env })).stdout;

/** A process that keeps namespaces open. It ends with its standard input, and so with the test. */
async function holder([program, ...args], setUp, ...words) {
  const script = `ip link set lo up; ${setUp}; echo ready; exec cat`;
  const child = spawn(program, [...args, 'sh', '-ec', script, 'sh', ...words], {
    env: SYSTEM,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.stdin.end());
  const [first] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  if (!String(first).includes('ready'))
    throw new Error('this test needs Linux with user namespaces, unshare, nsenter and ip');
  return child.pid;
}

/**
 * Hosts on a bridge that leads nowhere else. Each has its own network namespace, and a mount namespace in which `root`
 * is its own folder, `root/hosts/NAME`. So it sees no file of another host's.
 */
export async function newNetwork(root, env) {
  const hub = await holder(['unshare', '--map-root-user', '--net'], 'ip link add hub type bridge; ip link set hub up');
  const onHub = (script) => run([...entering(hub, '-n'), 'sh', '-ec', script]);
  let count = 0;

  return async function addHost(name) {
    const address = `10.77.0.${++count}`;
    const folder = `${root}/hosts/${name}`;
    for (const part of ['home', 'tmp', 'board']) mkdirSync(`${folder}/${part}`, { recursive: true });
    const pid = await holder(
      [...entering(hub, '-n'), 'unshare', '--net', '--mount'],
      'mount --bind "$1" "$2"',
      folder,
      root,
    );
    const inside = entering(pid, '-n', '-m');
    await onHub(`ip link add to-${name} master hub type veth peer name eth0 netns ${pid}; ip link set to-${name} up`);
    await run([...inside, 'sh', '-ec', `ip address add ${address}/24 dev eth0; ip link set eth0 up`]);
    return {
      name,
      address,
      folder,
      start: (argv, variables = {}) => launch([...inside, ...argv], { env: { ...env, ...variables } }),
      run: (argv, variables = {}) => run([...inside, ...argv], { ...env, ...variables }),
      // Its link stays up, so packets vanish and no socket is told.
      cutOff: () => onHub(`ip link set to-${name} nomaster`),
      reconnect: () => onHub(`ip link set to-${name} master hub`),
    };
  };
}
