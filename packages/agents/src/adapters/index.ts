import type { CliName } from '@crewbus/protocol';
import type { Adapter } from './adapter.ts';
import { aider } from './aider.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { qodercli } from './qodercli.ts';
import { qwen } from './qwen.ts';

export const ADAPTERS: Record<CliName, Adapter> = { claude, codex, qwen, gemini, opencode, qodercli, aider };
