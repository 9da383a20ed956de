import type { Heartbeat, RunnerView } from '@crewbus/protocol';
import { type AvailableRunner, isRunnerJob, type RunState } from '@crewbus/run-state';

/** A runner beats every second. One that has been silent for this long gets no new jobs. */
const PRESENT_FOR_MS = 10_000;

/** Who is up, as their heartbeats tell. None of it is logged: after a restart, a roll call brings it back. */
export class Roster {
  private readonly runners = new Map<string, { heartbeat: Heartbeat; heardAtMs: number; unsettled: Set<string> }>();

  constructor(private readonly nowMs: () => number) {}

  hear(heartbeat: Heartbeat, unsettled: string[]): void {
    if (heartbeat.farewell) this.drop(heartbeat.name);
    else this.runners.set(heartbeat.name, { heartbeat, heardAtMs: this.nowMs(), unsettled: new Set(unsettled) });
  }

  settle(lease: string): void {
    for (const { unsettled } of this.runners.values()) unsettled.delete(lease);
  }

  /** Until it is heard from again. */
  drop(runner: string): void {
    this.runners.delete(runner);
  }

  available(runs: readonly RunState[]): AvailableRunner[] {
    const placed = runs.flatMap(({ jobs }) => [...jobs.values()].filter(isRunnerJob).map(({ place }) => place.runner));
    return this.present().map(({ heartbeat: { name, instance, slots, clis } }) => ({
      runner: name,
      instance,
      clis,
      freeSlots: slots - placed.filter((runner) => runner === name).length,
    }));
  }

  views(): RunnerView[] {
    return this.present().map(({ heartbeat: { name, slots, clis, jobs }, heardAtMs }) => ({
      name,
      slots,
      clis,
      jobs,
      silent_ms: this.nowMs() - heardAtMs,
    }));
  }

  /** The leases whose reports are still to come from a runner that is up. */
  unsettled(): Set<string> {
    return new Set(this.present().flatMap(({ unsettled }) => [...unsettled]));
  }

  private present(): { heartbeat: Heartbeat; heardAtMs: number; unsettled: Set<string> }[] {
    return [...this.runners.values()].filter(({ heardAtMs }) => this.nowMs() - heardAtMs < PRESENT_FOR_MS);
  }
}
