import type { RunState } from '@crewbus/run-state';

/** Stands for every start of `crewbus up`, so a run that is bound to it outlives any one of them. */
const UP = 'up';

/** Which supervisor a run is decided under. A run goes on only under the one that it was started or resumed under. */
export class Supervision {
  readonly isUp: boolean;
  readonly isDeployment: boolean;

  /** `local` is null in a deployment, where no run is ever paused for want of one. */
  constructor(
    private readonly local: string | null,
    takesSubmissions: boolean,
  ) {
    this.isDeployment = local === null;
    this.isUp = local !== null && takesSubmissions;
  }

  over(state: RunState | undefined, isPublic: boolean): string | null {
    // `crewbus run` may share the services with `up`, and its run stays its own whoever decides about it.
    if (!this.isUp || state?.supervisor === this.local) return this.local;
    return isPublic || state?.supervisor === UP ? UP : this.local;
  }

  belongsToUp(state: RunState): boolean {
    return state.supervisor === UP;
  }

  isForNextUp(state: RunState): boolean {
    return this.belongsToUp(state) && !this.isUp;
  }
}
