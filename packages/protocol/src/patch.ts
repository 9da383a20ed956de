import * as z from 'zod';

export const MAX_PATCH_BYTES = 512 * 1024;

/** A change as people read it. It is made from the commit whenever someone asks, and is never logged. */
export const patchSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('patch'),
    text: z.string().describe('A unified diff'),
    is_whole: z.boolean().describe('False when files were left out for their size'),
  }),
  z.object({ kind: z.literal('unavailable'), reason: z.string() }),
]);
export type Patch = z.infer<typeof patchSchema>;
