import * as z from 'zod';

// A CLI's next release may drop or change any field. These read what is there, so that the rest of the event counts.
export const count = z.number().nonnegative().catch(0);
export const amount = z.number().nonnegative().optional().catch(undefined);
export const text = z.string().optional().catch(undefined);
