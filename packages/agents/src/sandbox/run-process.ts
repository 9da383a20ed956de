import { type ProcessEnd, type ProcessRequest, superviseProcess } from '../process/supervise-process.ts';
import { sandboxWarning } from './availability.ts';
import { runConfined } from './run-confined.ts';
import type { Sandbox } from './sandbox.ts';

let warn: (warning: string) => void = (): void => {};

/** `listener` is called once, when the first program runs unconfined because `auto` finds no sandbox. */
export function onMissingSandbox(listener: (warning: string) => void): void {
  warn = listener;
}

/** Runs a program to its end, in the sandbox if its settings and this machine make for one. */
export async function runProcess({ sandbox, ...request }: ProcessRequest & { sandbox?: Sandbox }): Promise<ProcessEnd> {
  if (!sandbox || sandbox.settings.mode === 'off') return await superviseProcess(request);
  const warning = await sandboxWarning(sandbox.settings);
  if (!warning) return await runConfined(request, sandbox);
  warn(warning);
  warn = (): void => {};
  return await superviseProcess(request);
}
