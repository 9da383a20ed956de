import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { startAwakeTimer } from './awake-timer.ts';
import { guardGroup, startGuardian } from './guardian.ts';
import { ProcessTag, sendSignal } from './process-tag.ts';

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** How long to go on reading from pipes that a process we can't find still holds. */
const DRAIN_MS = 200;

const START_FAULTS: Record<string, string> = {
  ENOENT: 'was not found',
  EACCES: 'is not executable',
  E2BIG: 'was given more arguments or variables than the system allows',
};

export type OutputStream = 'stdout' | 'stderr';

export type ProcessEnd =
  | { kind: 'exited'; code: number }
  | { kind: 'signalled'; signal: NodeJS.Signals }
  | { kind: 'timed_out' }
  | { kind: 'aborted' }
  | { kind: 'not_started'; cause: string };

export interface ProcessRequest {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string>;
  stdin?: string | Readable;
  timeoutMs: number;
  signal: AbortSignal;
  /** If it throws, the process is stopped and `superviseProcess` rejects with that error. */
  onOutput(stream: OutputStream, text: string): void;
}

/** Runs a program to its end. However that comes, its descendants end with it. */
export async function superviseProcess(request: ProcessRequest): Promise<ProcessEnd> {
  if (request.signal.aborted) return { kind: 'aborted' };
  const [program = '', ...args] = request.argv;
  startGuardian();
  const tag = new ProcessTag();
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(program, args, { cwd: request.cwd, env: { ...request.env, ...tag.env }, detached: true });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
  } catch (error) {
    // Node's own message may quote an argument, and arguments may hold secrets.
    const { code = 'unknown cause' } = error as NodeJS.ErrnoException;
    return { kind: 'not_started', cause: `"${program}" ${START_FAULTS[code] ?? `could not start (${code})`}` };
  }
  return await watch(child, child.pid, tag, request);
}

async function watch(
  child: ChildProcessWithoutNullStreams,
  group: number,
  tag: ProcessTag,
  request: ProcessRequest,
): Promise<ProcessEnd> {
  const unguard = guardGroup(group);
  const closed = new Promise<void>((resolve) => child.on('close', () => resolve()));
  let finish: (end: ProcessEnd) => void = (): void => {};
  const finished = new Promise<ProcessEnd>((resolve) => {
    finish = resolve;
  });
  function abort(): void {
    finish({ kind: 'aborted' });
  }
  child.on('exit', (code, signal) =>
    finish(signal ? { kind: 'signalled', signal } : { kind: 'exited', code: code ?? 1 }),
  );
  const cancelTimer = startAwakeTimer(request.timeoutMs, () => finish({ kind: 'timed_out' }));
  request.signal.addEventListener('abort', abort);
  const readerErrors = connect(child, request, abort);

  const end = await finished;
  cancelTimer();
  request.signal.removeEventListener('abort', abort);
  if (end.kind === 'timed_out' || end.kind === 'aborted') {
    sendSignal(-group, 'SIGTERM');
    await atMost(GRACE_MS, closed);
  }
  sendSignal(-group, 'SIGKILL');
  await tag.sweep();
  unguard();
  await atMost(DRAIN_MS, closed);
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
  if (readerErrors.length > 0) throw readerErrors[0];
  return end;
}

/** Returns a list that receives the error of `onOutput`, if it throws one. */
function connect(child: ChildProcessWithoutNullStreams, request: ProcessRequest, stop: () => void): unknown[] {
  const errors: unknown[] = [];
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      try {
        if (errors.length === 0) request.onOutput(stream, text);
      } catch (error) {
        errors.push(error);
        stop();
      }
    });
  }
  // A program need not read its input.
  child.stdin.on('error', (): void => {});
  if (typeof request.stdin === 'object') request.stdin.pipe(child.stdin);
  else child.stdin.end(request.stdin);
  return errors;
}

async function atMost(waitMs: number, event: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  // Timers run before reads. Waiting for the immediate lets a busy event loop read what the pipes already hold.
  const late = new Promise<void>((resolve) => {
    timer = setTimeout(() => setImmediate(resolve), waitMs);
  });
  await Promise.race([event, late]);
  clearTimeout(timer);
}
