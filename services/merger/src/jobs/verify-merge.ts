import type { PrivateRepository } from '@crewbus/git';
import type { LandingCommit, MergeOrder } from '@crewbus/protocol';
import { commitEntry } from '../commit-entry.ts';
import { contractsMessage } from '../commit-messages.ts';
import { failed, type JobResult, type JobSetting, verifyCommit } from '../job-setting.ts';

/** Builds one commit for each task on the branch's tip, and checks the last. The branch itself stays where it is. */
export function verifyMerge(order: MergeOrder, setting: JobSetting): Promise<JobResult> {
  const { pool, artifacts, runId, signal } = setting;
  return pool.use(async (workspace) => {
    const { repository } = workspace;
    let tip = order.contracts.length > 0 ? await commitContracts(repository, order, runId) : order.onto;
    const commits: LandingCommit[] = [];
    for (const entry of order.entries) {
      const made = await commitEntry(repository, entry, { onto: tip, at: order.at, runId, artifacts });
      if (made.kind === 'refused') return failed(made.setback);
      tip = made.commit;
      commits.push({ task: entry.task, source: entry.change.commit, commit: tip });
    }

    const parcel = await repository.pack({ base: order.onto, commit: tip }, artifacts);
    const verdict = await verifyCommit(workspace, tip, order, signal);
    if (verdict.kind === 'aborted') return null;
    if (verdict.kind === 'failed') return { kind: 'failed', setback: verdict.setback, checks: verdict.runs };
    return { kind: 'merge_verified', parcel, commits, checks: verdict.runs };
  });
}

async function commitContracts(repository: PrivateRepository, order: MergeOrder, runId: string): Promise<string> {
  const { onto, contracts, at } = order;
  const tree = await repository.withFiles(onto, contracts);
  const paths = contracts.map(({ path }) => path);
  return repository.commit({ tree, parents: [onto], message: contractsMessage(runId, paths), author: 'Crewbus', at });
}
