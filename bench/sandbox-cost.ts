// What the sandbox adds to the start and end of one program: `npm run bench:sandbox`.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jobEnvironment, runProcess } from '@crewbus/agents';
import { type SandboxSettings, sandboxSettingsSchema } from '@crewbus/protocol';

const ROUNDS = 200;

const root = mkdtempSync(join(tmpdir(), 'crewbus-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

function folder(name: string): string {
  mkdirSync(join(root, name), { recursive: true });
  return join(root, name);
}

const places = {
  worktree: folder('slot/work'),
  borrowed: [folder('slot/objects'), folder('repo/.git/objects')],
  checkout: { root: folder('repo'), commonDir: folder('repo/.git') },
  folder: folder('slot/sandbox'),
};

async function millisecondsFor(mode: SandboxSettings['mode']): Promise<number> {
  const startedMs = performance.now();
  const end = await runProcess({
    argv: ['sh', '-c', 'true'],
    cwd: places.worktree,
    env: jobEnvironment({ names: [] }).env,
    sandbox: { ...places, settings: sandboxSettingsSchema.parse({ mode }) },
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    onOutput: (_, text) => process.stderr.write(text),
  });
  if (end.kind !== 'exited' || end.code !== 0) throw new Error(`the program ended with ${JSON.stringify(end)}`);
  return performance.now() - startedMs;
}

function median(values: number[]): string {
  return (values.sort((one, other) => one - other)[values.length >> 1] ?? 0).toFixed(1);
}

async function measure(): Promise<void> {
  await millisecondsFor('off');
  const first = await millisecondsFor('required');
  const times = { off: [] as number[], required: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const mode of ['off', 'required'] as const) times[mode].push(await millisecondsFor(mode));
  }
  console.log(`Median of ${ROUNDS}: ${median(times.off)} ms unconfined, ${median(times.required)} ms in the sandbox.`);
  console.log(`The first in the sandbox, with the probe and a new network: ${first.toFixed(0)} ms.`);
}

void measure();
