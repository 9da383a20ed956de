import { LIMITS, UNKNOWN_USAGE } from '@crewbus/protocol';
import { TextTail } from '../output/text-tail.ts';
import { superviseProcess } from '../process/supervise-process.ts';
import type { AgentJob, ProgramRun } from './agent-job.ts';
import { endOfProcess } from './end-of-process.ts';

/** Runs any program as an agent. */
export async function runCommand(argv: string[], job: AgentJob): Promise<ProgramRun> {
  const run = { usage: { ...UNKNOWN_USAGE, model: job.agent.model ?? null }, conversation: null };
  if (job.conversation) return { ...run, end: { kind: 'not_resumable' } };
  const output = new TextTail(LIMITS.fileBytes);
  const end = await superviseProcess({
    ...job,
    argv,
    stdin: job.prompt,
    onOutput(stream, text): void {
      job.transcript.write(stream, text);
      if (stream === 'stdout') output.push(text);
    },
  });
  return { ...run, end: endOfProcess(end, job.agent.name, output.last()) };
}
