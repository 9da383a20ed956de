import { randomUUID } from 'node:crypto';
import { messageSchema } from '@crewbus/protocol';
import { say } from '../terminal/print.ts';
import { areServicesUp } from './local-services.ts';
import { PlannerLink } from './planner-link.ts';

const ANSWER_WITHIN_MS = 2000;

/** What a job has written so far. Only its runner has that: the log gets the transcript when the job ends. */
export async function liveOutput(folder: string, runId: string, lease: string): Promise<string> {
  if (!areServicesUp(folder)) return '';
  return PlannerLink.use({ folder, repository: null, needs: [], say }, async ({ bus }) => {
    const context = { sender: 'cli', run_id: runId, lease };
    const pieces: Buffer[] = [];
    for (let offset = 0; ; ) {
      const request = { v: 1, id: randomUUID(), type: 'output_request', context, payload: { offset } } as const;
      // No runner answers for a job that has just ended.
      const reply = await bus.request(request, ANSWER_WITHIN_MS).catch(() => 'null');
      const message = messageSchema.safeParse(JSON.parse(reply)).data;
      const piece = Buffer.from(message?.type === 'output' ? message.payload.base64 : '', 'base64');
      if (piece.length === 0) return Buffer.concat(pieces).toString();
      pieces.push(piece);
      offset += piece.length;
    }
  });
}
