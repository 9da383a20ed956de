import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { makeCertificate } from '../hosts/certificate.ts';
import { CREWBUS, launch } from '../hosts/deployment.ts';
import { newProject } from '../support/crew.ts';
import { newNetwork } from './network.ts';

/** An election takes seconds, and some steps wait for several. */
export const eventually = (read) => expect.poll(read, { timeout: 120_000, interval: 250 });

/** Three NATS servers with TLS, a planner, a merger, two runners and a person, each on a host of its own. */
export async function newCluster(tasks, team, replicasAtFirst = 3) {
  const project = newProject();
  const { root } = project;
  project.planned(tasks, team);
  const addHost = await newNetwork(root, project.env);
  const hosts = {};
  for (const name of ['nats1', 'nats2', 'nats3', 'planner', 'merger', 'east', 'west', 'person'])
    hosts[name] = await addHost(name);
  const { planner, merger, east, west, person } = hosts;
  const brokers = [hosts.nats1, hosts.nats2, hosts.nats3];

  await launch([process.execPath, CREWBUS, 'credentials', '--out', `${root}/secrets`], { env: project.env }).ended;
  makeCertificate(
    `${root}/tls`,
    [...brokers, planner].map(({ address }) => address),
  );
  const give = (host, ...files) => {
    for (const file of files) cpSync(`${root}/${file}`, `${host.folder}/${file}`, { recursive: true });
  };
  for (const host of Object.values(hosts)) give(host, 'tls.pem');
  for (const host of brokers) give(host, 'tls.key', 'secrets/nats');
  for (const host of [east, west]) give(host, 'secrets/runner');
  give(planner, 'tls.key', 'secrets/planner');
  give(merger, 'team.json', 'secrets/merger');
  give(person, 'plan.json', 'secrets/submitter');
  renameSync(project.repo, `${merger.folder}/project`);
  project.repo = `${merger.folder}/project`;

  const listed = (scheme, port) => brokers.map(({ address }) => `${scheme}://${address}:${port}`).join(',');
  const processes = new Map();
  const startBroker = (host) => {
    const tls = ['--tls', '--tlscert', `${root}/tls.pem`, '--tlskey', `${root}/tls.key`];
    const cluster = [
      '--cluster_name',
      'test',
      '--cluster',
      `nats://${host.address}:6222`,
      '--routes',
      listed('nats', 6222),
    ];
    const own = ['-n', host.name, '-js', '-sd', `${root}/data`, '-m', '8222', '-c', `${root}/secrets/nats/server.conf`];
    processes.set(host, host.start(['nats-server', ...own, ...tls, ...cluster]));
  };
  const startService = (host, kind, ...flags) => {
    const variables = {
      CREWBUS_STATE: `${root}/state`,
      CREWBUS_NATS_URL: listed('tls', 4222),
      CREWBUS_NATS_CA: `${root}/tls.pem`,
      CREWBUS_LOGIN: `${root}/secrets/${kind}/login.json`,
      HOST_NAME: host.name,
    };
    processes.set(host, host.start(['node', CREWBUS, kind, ...flags], variables));
  };
  const https = ['--http-host', '0.0.0.0', '--http-cert', `${root}/tls.pem`, '--http-key', `${root}/tls.key`];
  const startPlanner = (replicas = 3) => startService(planner, 'planner', '--replicas', String(replicas), ...https);

  // All at once, as after a power cut.
  for (const host of brokers) startBroker(host);
  startPlanner(replicasAtFirst);
  startService(merger, 'merger', '--repo', `${root}/project`, '--team', `${root}/team.json`);
  for (const host of [east, west]) startService(host, 'runner', '--slots', '2');

  const login = JSON.parse(readFileSync(`${root}/secrets/submitter/login.json`, 'utf8'));
  const server = `https://${planner.address}:7420`;
  const get = async (url, ...flags) =>
    JSON.parse(await person.run(['curl', '-sSf', '-m', '5', '--cacert', `${root}/tls.pem`, ...flags, url]));
  const http = (route) => get(`${server}${route}`, '-H', `Authorization: Bearer ${login.http_token}`);

  return {
    project,
    ...hosts,
    brokers,
    login,
    startBroker,
    startPlanner,
    http,
    async kill(host) {
      processes.get(host).child.kill('SIGKILL');
      await processes.get(host).ended;
    },
    crewbus(...args) {
      const variables = {
        CREWBUS_SERVER: server,
        CREWBUS_TOKEN: login.http_token,
        NODE_EXTRA_CA_CERTS: `${root}/tls.pem`,
      };
      return person.run(['node', CREWBUS, ...args], variables);
    },
    async logged(runId, type) {
      const { rows } = await http(`/api/runs/${runId}/log`);
      return rows.map(({ body }) => JSON.parse(body)).filter((event) => event.type === type);
    },
    /** As its leader sees them, by name. */
    async streams() {
      const reports = await Promise.all(
        brokers.map(({ address }) =>
          get(`http://${address}:8222/jsz?streams=true&leader-only=false`).catch(() => ({})),
        ),
      );
      const led = reports.flatMap(({ account_details = [] }, index) =>
        account_details
          .flatMap(({ stream_detail = [] }) => stream_detail)
          .filter(({ cluster }) => cluster?.leader === brokers[index].name)
          .map(({ name, cluster, state }) => {
            const copies = 1 + (cluster.replicas ?? []).filter(({ current }) => current).length;
            return [name, { leader: brokers[index], copies, messages: state.messages }];
          }),
      );
      return Object.fromEntries(led);
    },
    /** How many servers are up to date with the leader of the cluster itself, and of each queue's consumer. */
    async groups() {
      const reports = await Promise.all(brokers.map(({ address }) => get(`http://${address}:8222/jsz?consumers=true`)));
      return reports.flatMap(({ meta_cluster, account_details = [] }, index) => {
        const streams = account_details.flatMap(({ stream_detail = [] }) => stream_detail);
        const queues = streams.filter(({ name }) => name.startsWith('CREWBUS_'));
        const consumers = queues.flatMap(({ consumer_detail = [] }) => consumer_detail).map(({ cluster }) => cluster);
        const led = [meta_cluster, ...consumers].filter((group) => group?.leader === brokers[index].name);
        return led.map(({ replicas = [] }) => 1 + replicas.filter(({ current }) => current).length);
      });
    },
    /** The lines that the scripts on a host have written to its own `$BOARD/name`. */
    posted(host, name) {
      const file = `${host.folder}/board/${name}`;
      return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
    },
    post(name, ...onHosts) {
      for (const { folder } of onHosts) writeFileSync(`${folder}/board/${name}`, '');
    },
  };
}
