import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { type Bus, SettingError } from '@crewbus/bus';
import { answerSchema, SUBJECTS } from '@crewbus/protocol';

/** With nobody there the broker says so at once. This is for a dead planner whose connection it still holds. */
const ANSWER_WITHIN_MS = 2000;

/** A second planner would take the first one's reports, and have the runners drop jobs that its own log lacks. */
export async function claimBus(bus: Bus, folder: string): Promise<void> {
  const claim = { v: 1, id: randomUUID(), type: 'planner_claim', context: { sender: 'planner' }, payload: {} } as const;
  const objection = await bus.request(claim, ANSWER_WITHIN_MS).catch(() => null);
  const answer = objection === null ? null : answerSchema.parse(JSON.parse(objection));
  if (answer && 'error' in answer) {
    throw new SettingError(`${answer.error}; stop that one first, or give this one a NATS account of its own`);
  }
  const error = `this bus has a planner already, on ${hostname()} with its log in ${folder}`;
  bus.serve(SUBJECTS.plannerClaims, ['planner_claim'], () => ({ error }));
}
