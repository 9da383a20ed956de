/**
 * What agent CLIs load unasked from the folder that they work in: hooks, settings, MCP servers, plugins, variables
 * and instructions. The code under review must not steer its reviewer, so the reviewer's checkout has none of them.
 */
export const CLI_FILES = [
  '**/.{claude,codex,qwen,gemini,qoder,opencode,agents,cursor,goose}',
  '**/{CLAUDE,AGENTS,GEMINI,QWEN,QODER}{,.local,.override}.md',
  '**/{.mcp.json,opencode.json,opencode.jsonc,.aider*,.cursorrules,.goosehints}',
  '{CONTEXT.md,.env,.env.local,.geminiignore,.qwenignore,.github/copilot-instructions.md}',
];
