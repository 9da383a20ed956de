import { randomUUID } from 'node:crypto';
import type { Bus } from './bus.ts';
import { decode } from './codec.ts';

const ANSWER_WITHIN_MS = 2000;

/** The next piece of what a job has written, from its runner. Empty at the end, and for a job that has ended. */
export async function requestOutput(bus: Bus, runId: string, lease: string, offset: number): Promise<Buffer> {
  const context = { sender: bus.kind, run_id: runId, lease };
  const request = { v: 1, id: randomUUID(), type: 'output_request', context, payload: { offset } } as const;
  const decoded = decode(await bus.request(request, ANSWER_WITHIN_MS).catch(() => ''), ['output']);
  return Buffer.from('message' in decoded ? decoded.message.payload.base64 : '', 'base64');
}
