import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

/** How a client starts `crewbus mcp` for this project. */
export function mcpServerOf(project, flags) {
  const place = flags.includes('--server') ? [] : ['--state', project.state];
  const args = [path.resolve(import.meta.dirname, '../../bin/crewbus.js'), 'mcp', ...place, ...flags];
  return { command: process.execPath, args, env: project.env };
}

/** The SDK's own client. `call` gives a tool's result, and throws its error. */
export async function connectMcp(project, flags) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ ...mcpServerOf(project, flags), cwd: project.repo, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  async function call(name, input = {}, options = {}) {
    const { isError, content } = await client.callTool({ name, arguments: input }, options);
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  }
  /** Until it no longer runs. */
  async function followed(run_id, options = {}) {
    const run = await call('follow', { run_id }, options);
    return run.status === 'running' ? followed(run_id, options) : run;
  }
  return { client, call, followed };
}
