import path from 'node:path';
import type { Workspace } from '@crewbus/workspace';

/** All that a job may do with a workspace, since its files may be in a checker's container. */
export type MergerWorkspace = Pick<Workspace, 'repository' | 'checkOut' | 'verify' | 'release'>;

/** The merger's clean checkouts. The lowest free one is taken first, since its setup is the likeliest to be current. */
export class WorkspacePool {
  private readonly opened = new Map<number, MergerWorkspace>();
  private readonly busy = new Set<number>();

  constructor(
    private readonly folder: string,
    private readonly open: (folder: string) => Promise<MergerWorkspace>,
  ) {}

  async use<Result>(job: (workspace: MergerWorkspace) => Promise<Result>): Promise<Result> {
    let slot = 1;
    while (this.busy.has(slot)) slot += 1;
    this.busy.add(slot);
    try {
      const folder = path.join(this.folder, String(slot));
      const workspace = this.opened.get(slot) ?? (await this.open(folder));
      this.opened.set(slot, workspace);
      return await job(workspace).finally(() => workspace.release());
    } finally {
      this.busy.delete(slot);
    }
  }
}
