import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { comparison, duration, type Figure, median, medians, REPEATS } from '../figures.ts';
import { megabytesOf, SERVICES } from '../memory.ts';
import { Project } from '../project.ts';
import { filesFor, jobs, runWorkload, SLOTS, WORKLOADS } from '../workloads.ts';

const noWork = (count: number): typeof WORKLOADS.zero => ({ jobs: jobs(count, () => 0), checkSeconds: 0 });

/** It takes minutes, so it runs once. */
export async function manyTasks(): Promise<Figure[]> {
  const perTask = (count: number) => async (): Promise<number> =>
    (await Project.use(100, (project) => runWorkload(project, noWork(count)))) / count;
  const [many, few] = await medians([perTask(2000), perTask(200)], 1);
  return [{ work: 'The time for each of 2,000 tasks, against 200', result: comparison(many, few) }];
}

export async function manyFiles(): Promise<Figure[]> {
  const warm = (files: number): Promise<number> =>
    Project.use(files, async (project) => {
      await runWorkload(project, WORKLOADS.even);
      const [seconds = Number.NaN] = await medians([() => runWorkload(project, WORKLOADS.even)]);
      return seconds;
    });
  return [
    {
      work: 'Even tasks in 10,000 files, against 100, with warm worktrees',
      result: comparison(await warm(10_000), await warm(100)),
    },
  ];
}

export async function sandboxCost(): Promise<Figure[]> {
  const run = (sandbox: string) => (): Promise<number> =>
    Project.use(100, (project) => runWorkload(project, WORKLOADS.zero, { sandbox }));
  const [confined = Number.NaN, free = Number.NaN] = await medians([run('required'), run('off')]);
  const added = duration((confined - free) / WORKLOADS.zero.jobs.length);
  return [
    {
      work: 'What the sandbox adds to a task with no work (its agent and its checks)',
      result: `${added}; ${comparison(confined, free)}`,
    },
  ];
}

const NOISE = 'while :; do seq -f "line %g of what a busy agent prints" 500; sleep 0.1; done';

export async function noisyAgents(): Promise<Figure[]> {
  const samples: Record<string, { status: number; cancel: number }[]> = { [NOISE]: [], 'sleep 600': [] };
  for (let round = 0; round < REPEATS; round += 1) {
    for (const [script, times] of Object.entries(samples))
      times.push(await Project.use(100, (project) => timesBeside(project, script)));
  }
  return (['status', 'cancel'] as const).map((command) => {
    const [noisy, idle] = Object.values(samples).map((times) => median(times.map((time) => time[command])));
    return {
      work: `\`${command}\` while 8 agents each print 5,000 lines a second, against idle ones`,
      result: comparison(noisy, idle),
    };
  });
}

async function timesBeside(project: Project, script: string): Promise<{ status: number; cancel: number }> {
  const agents = [{ name: 'agent0', command: ['sh', '-c', script] }];
  const { plan, team } = filesFor(project, noWork(SLOTS), { agents });
  const run = project.start('run', ...plan, ...team);
  const ended = once(run, 'close');
  const atWork = async (): Promise<number> => {
    const { output } = await project.crewbus('status', '--json').catch(() => ({ output: '' }));
    return output.match(/IN_PROGRESS/g)?.length ?? 0;
  };
  while ((await atWork()) < SLOTS) assert.equal(run.exitCode, null);
  await sleep(2000);
  const status = (await project.crewbus('status')).seconds;
  const cancel = (await project.crewbus('cancel')).seconds;
  await ended;
  return { status, cancel };
}

const RUNS = 50;
const COMPARED_RUNS = 10;

export function manyRuns(): Promise<Figure[]> {
  return Project.use(100, async (project) => {
    const { plan, team } = filesFor(project, noWork(SLOTS));
    const up = project.start('up', ...team);
    while (!existsSync(path.join(project.state, 'endpoints.json'))) assert.equal(await sleep(50, up.exitCode), null);
    const samples: ReturnType<typeof megabytesOf>[] = [];
    for (let run = 0; run < RUNS; run += 1) {
      await project.crewbus('submit', ...plan, '--wait');
      samples.push(megabytesOf(project.state, 'VmRSS'));
    }
    up.kill('SIGINT');
    await once(up, 'close');
    const spans = [samples.slice(COMPARED_RUNS, 2 * COMPARED_RUNS), samples.slice(-COMPARED_RUNS)];
    const result = SERVICES.map((service) => {
      const [early, late] = spans.map((span) =>
        median(span.map((sample) => sample.get(service) ?? Number.NaN)).toFixed(0),
      );
      return `${service} ${late} MB against ${early}`;
    });
    return [{ work: 'Memory in runs 41 to 50 of one `up`, against runs 11 to 20', result: result.join(', ') }];
  });
}
