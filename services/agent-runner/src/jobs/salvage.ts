import type { ArtifactStore } from '@crewbus/artifacts';
import type { Change, FinalReport, Hindrance, RunnerOrder, WorkOrder } from '@crewbus/protocol';
import { collectWork } from '../work/collect-work.ts';
import { hindranceOfError } from './hindrances.ts';
import type { JobFolder } from './job-folder.ts';
import { attemptMessage, orchestratorMessage, reviewMessage } from './report-messages.ts';
import type { Slot } from './slot.ts';

interface Wreck {
  readonly order: RunnerOrder;
  readonly folder: JobFolder;
  readonly slot: Slot;
  readonly artifacts: ArtifactStore;
}

interface Salvaged {
  readonly change: Change | null;
  readonly outcome: Hindrance;
}

/** The report of a job that an error or a crash cut short, with whatever it left behind. */
export async function salvage({ order, folder, slot, artifacts }: Wreck, why: Hindrance): Promise<FinalReport> {
  const record = folder.record();
  const { change, outcome } =
    record && order.type === 'task_assigned'
      ? await salvageWork(order.payload, order.context.lease, slot, why)
      : { change: null, outcome: why };
  // On a full disk, the report that says so matters more than the transcript.
  const transcript = await folder.storeTranscript(artifacts).catch(() => null);
  const remains = { outcome, transcript, usage: record?.usage ?? null };
  if (order.type === 'need_review') return reviewMessage(order, { ...remains, prompts: [], report: null });
  return order.type === 'task_assigned'
    ? attemptMessage(order, { ...remains, change, hand_off: null, checks: [], conversation: null })
    : orchestratorMessage(order, { ...remains, prompt: null });
}

async function salvageWork(order: WorkOrder, lease: string, slot: Slot, why: Hindrance): Promise<Salvaged> {
  try {
    return { change: (await collectWork(order, await slot.workspace())).change, outcome: why };
  } catch (error) {
    const note = await slot.setAside(lease).then(
      (folder) => `; the attempt's files are kept in ${folder}`,
      () => '',
    );
    const outcome = hindranceOfError(error);
    if (outcome.kind === 'halted') outcome.reason += note;
    if (outcome.kind === 'setback') outcome.setback.reason += note;
    return { change: null, outcome };
  }
}
