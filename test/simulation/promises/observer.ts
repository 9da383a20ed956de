import type { Order, RunEvent } from '@crewbus/protocol';
import type { Input, RunState } from '@crewbus/run-state';

export interface Step {
  readonly input: Input;
  readonly events: readonly RunEvent[];
  readonly before: RunState | undefined;
  readonly state: RunState;
}

/** A promise's watch over one run. It keeps its own notes, and throws when the promise is broken. */
export interface Watch {
  onEvent?(event: RunEvent, state: RunState): void;
  afterInput?(step: Step): void;
  afterOrder?(order: Order, state: RunState): void;
  /** After each step of any actor. */
  afterStep?(state: RunState): void;
  /** When nothing more happens without a person. */
  atRest?(state: RunState): void;
  atEnd?(state: RunState, log: readonly RunEvent[]): void;
}

export function must(holds: unknown, promise: string): asserts holds {
  if (!holds) throw new Error(`broken: ${promise}`);
}

export class Observer {
  constructor(private readonly watches: readonly Watch[]) {}

  afterInput(step: Step): void {
    for (const event of step.events) for (const watch of this.watches) watch.onEvent?.(event, step.state);
    for (const watch of this.watches) watch.afterInput?.(step);
  }

  afterOrder(order: Order, state: RunState): void {
    for (const watch of this.watches) watch.afterOrder?.(order, state);
  }

  afterStep(state: RunState): void {
    for (const watch of this.watches) watch.afterStep?.(state);
  }

  atRest(state: RunState): void {
    for (const watch of this.watches) watch.atRest?.(state);
  }

  atEnd(state: RunState, log: readonly RunEvent[]): void {
    for (const watch of this.watches) watch.atEnd?.(state, log);
  }
}
