/** Room for a plan of the largest size, with its defaults filled in. */
const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

/**
 * The configuration of a broker for one machine: loopback only, and closed to all but one user. With no port, the
 * server picks a free one. The data folder goes on the command line (-sd), where a path needs no quoting.
 */
export function localServerConfig({ user, pass, port }: { user: string; pass: string; port?: number }): string {
  return [
    'host: 127.0.0.1',
    `port: ${port ?? -1}`,
    `max_payload: ${MAX_PAYLOAD_BYTES}`,
    `authorization { user: "${user}", password: "${pass}" }`,
    '',
  ].join('\n');
}

/** The server's URL, once its log says that it is ready. */
export function urlInServerLog(log: string): string | undefined {
  const address = /Listening for client connections on (\S+)/.exec(log)?.[1];
  return address && log.includes('Server is ready') ? `nats://${address}` : undefined;
}
