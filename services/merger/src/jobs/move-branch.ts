import type { MessageOf } from '@crewbus/protocol';
import type { JobResult, JobSetting } from '../job-setting.ts';

/** The second step of a landing, taken once the verified commit is in the log. A repeat finds the branch there already. */
export async function moveBranch(
  { branch, from, to, parcel, owner }: MessageOf<'move_request'>['payload'],
  { source, artifacts }: JobSetting,
): Promise<JobResult> {
  if (parcel) await source.receive(parcel, artifacts);
  const outcome =
    owner === 'user' && from !== null
      ? await source.fastForward({ branch, from, to })
      : await source.moveRunBranch({ branch, from, to });
  return outcome.kind === 'moved' ? outcome : { kind: 'halted', reason: outcome.reason };
}
