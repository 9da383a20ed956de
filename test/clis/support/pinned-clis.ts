import type { ToolCall } from './scripted-model.ts';

/** How to point a CLI at the scripted model, and what its tools are called. */
export interface PinnedCli {
  model: string;
  env(url: string): Record<string, string>;
  /** By path in the home folder. */
  files?(url: string): Record<string, string>;
  read(file: string): ToolCall;
  write(file: string, content: string): ToolCall;
  run(command: string): ToolCall;
}

const KEY = 'dummy-4c1f9e7a2b6d8035';

export const PINNED_CLIS = {
  claude: {
    model: 'claude-sonnet-4-5',
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
    read: (file_path) => ({ tool: 'Read', input: { file_path } }),
    write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
    run: (command) => ({ tool: 'Bash', input: { command } }),
  },
  codex: {
    model: 'scripted',
    env: () => ({ OPENAI_API_KEY: KEY }),
    files: (url) => ({
      '.codex/config.toml': [
        'model_provider = "scripted"',
        '[model_providers.scripted]',
        'name = "scripted"',
        `base_url = "${url}/v1"`,
        'env_key = "OPENAI_API_KEY"',
        'wire_api = "responses"',
        '[analytics]',
        'enabled = false\n',
      ].join('\n'),
    }),
    read: (file) => ({ tool: 'exec_command', input: { cmd: `cat '${file}'` } }),
    write: (file, content) => ({
      tool: 'exec_command',
      input: { cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+${content}*** End Patch\nEND` },
    }),
    run: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  },
  qwen: {
    model: 'scripted',
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'scripted' }),
    files: () => ({
      '.qwen/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'openai' } },
        memory: { enableManagedAutoMemory: false },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
    run: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),
  },
  gemini: {
    model: 'gemini-2.5-pro',
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
    run: (command) => ({ tool: 'run_shell_command', input: { command } }),
  },
  opencode: {
    model: 'scripted/model',
    env: (url) => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { model: {} },
          },
        },
      }),
    }),
    read: (filePath) => ({ tool: 'read', input: { filePath } }),
    write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
    run: (command) => ({ tool: 'bash', input: { command, description: 'A command' } }),
  },
} satisfies Record<string, PinnedCli>;

export type PinnedName = keyof typeof PINNED_CLIS;
