import path from 'node:path';
import type { ArtifactStore } from '@crewbus/artifacts';
import type { UserRepository } from '@crewbus/git';
import { Workspace } from '@crewbus/workspace';

/** The merger's clean checkouts. The lowest free one is taken first, since its setup is the likeliest to be current. */
export class WorkspacePool {
  private readonly opened = new Map<number, Workspace>();
  private readonly busy = new Set<number>();

  constructor(
    private readonly folder: string,
    private readonly source: UserRepository,
    private readonly artifacts: ArtifactStore,
  ) {}

  async use<Result>(job: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    let slot = 1;
    while (this.busy.has(slot)) slot += 1;
    this.busy.add(slot);
    try {
      const { source, artifacts } = this;
      const folder = path.join(this.folder, String(slot));
      const workspace = this.opened.get(slot) ?? (await Workspace.open({ folder, source, artifacts }));
      this.opened.set(slot, workspace);
      return await job(workspace).finally(() => workspace.release());
    } finally {
      this.busy.delete(slot);
    }
  }
}
