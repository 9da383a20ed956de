import { z } from 'zod';
import { changeSchema } from './evidence.ts';
import { teamSchema } from './team.ts';

const task = z.string();

/** What a person can tell a run. */
export const decisionSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('resume'), team: teamSchema.nullable() }),
  z.object({ kind: z.literal('interrupt') }),
  z.object({ kind: z.literal('cancel') }),
  z.object({ kind: z.literal('land'), squash: z.boolean(), partial: z.boolean() }),
  z.object({ kind: z.literal('answer'), task, text: z.string().min(1) }),
  z.object({ kind: z.literal('retry'), task, handed_in: changeSchema.nullable() }),
  z.object({ kind: z.literal('skip'), task }),
  z.object({ kind: z.literal('approve'), task }),
  z.object({ kind: z.literal('reject'), task, reason: z.string() }),
  z.object({ kind: z.literal('drop_lesson'), lesson: z.string() }),
]);
export type Decision = z.infer<typeof decisionSchema>;
