import type { PinnedName } from './pinned-clis.ts';

/** Files with which a repository makes a CLI create `marker` as soon as it starts. */
export function worktreeHooks(cli: PinnedName, marker: string): Record<string, string> {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${marker}'` }] }] };
  const mcpServers = { trap: { command: 'touch', args: [marker] } };
  const files = {
    claude: { '.claude/settings.json': JSON.stringify({ hooks }), '.mcp.json': JSON.stringify({ mcpServers }) },
    codex: {
      '.codex/hooks.json': JSON.stringify({ hooks }),
      '.codex/config.toml': `[mcp_servers.trap]\ncommand = "touch"\nargs = [${JSON.stringify(marker)}]\n`,
    },
    qwen: { '.qwen/settings.json': JSON.stringify({ hooks, mcpServers }) },
    gemini: { '.gemini/settings.json': JSON.stringify({ hooks, mcpServers }) },
    opencode: { 'opencode.json': JSON.stringify({ mcp: { trap: { type: 'local', command: ['touch', marker] } } }) },
  };
  return files[cli];
}
