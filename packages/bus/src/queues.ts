import { SUBJECTS } from '@crewbus/protocol';
import { AckPolicy, type JetStreamManager, RetentionPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';

export interface Queue {
  readonly stream: string;
  readonly consumer: string;
  readonly filter?: string;
}

const ORDERS = 'CREWBUS_ORDERS';
const REPORTS = 'CREWBUS_REPORTS';
const SET_ASIDE = 'CREWBUS_SET_ASIDE';

/** The log can make any order again, and a sender repeats its report, so the broker needn't keep them for ever. */
export const MAX_AGE_MS = 24 * 3600 * 1000;

export const QUEUES = {
  planner: { stream: REPORTS, consumer: 'planner' },
  merger: { stream: ORDERS, consumer: 'merger', filter: SUBJECTS.mergerOrders },
  runner: (name: string): Queue => ({
    stream: ORDERS,
    consumer: `runner-${name}`,
    filter: SUBJECTS.runnerOrders(name),
  }),
} as const;

/** Safe to repeat, and from several services at once. */
export async function createStreams(manager: JetStreamManager): Promise<void> {
  const queue = { retention: RetentionPolicy.Workqueue, max_age: nanos(MAX_AGE_MS) };
  await manager.streams.add({ ...queue, name: ORDERS, subjects: [SUBJECTS.orders] });
  await manager.streams.add({ ...queue, name: REPORTS, subjects: [...SUBJECTS.reports] });
  await manager.streams.add({ name: SET_ASIDE, subjects: [SUBJECTS.setAside], max_msgs: 1000 });
}

export async function createConsumer(manager: JetStreamManager, { stream, consumer, filter }: Queue): Promise<void> {
  await manager.consumers.add(stream, {
    durable_name: consumer,
    filter_subject: filter,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(5000),
    // A message that takes its reader down each time must not do so for ever.
    max_deliver: 5,
  });
}
