import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const GIT_PASSWORD = "s3cret/with'@odd $signs";

/** Git's own HTTP server for the bare repositories in a folder, behind a login. Its `url` has that login in it. */
export async function serveGit(folder, env, host = '127.0.0.1') {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`robot:${GIT_PASSWORD}`)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const { pathname, search } = new URL(request.url, 'http://git');
    const cgi = {
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      REMOTE_USER: 'robot',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env: { ...env, ...cgi }, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => {});
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    return response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });
  await once(server.listen(0, host), 'listening');
  return {
    url: `http://robot:${encodeURIComponent(GIT_PASSWORD)}@${host}:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
