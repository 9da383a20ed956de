import type { CliName } from '@crewbus/protocol';
import type { Adapter } from './adapter.ts';
import { claude } from './claude.ts';

export const ADAPTERS: Partial<Record<CliName, Adapter>> = { claude };
