import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeFileWhole } from '@crewbus/artifacts';
import * as z from 'zod';

const secret = z.string().regex(/^[\w-]{16,}$/);
const accessSchema = z.object({ nats_pass: secret, http_token: secret });
export type Access = z.infer<typeof accessSchema>;

export const endpointsSchema = z.object({
  nats_url: z.string(),
  nats_user: z.string(),
  nats_pass: z.string(),
  http_url: z.string(),
  http_token: z.string(),
});
export type Endpoints = z.infer<typeof endpointsSchema>;

/** It is there for as long as `crewbus up` is. */
export function endpointsFile(folder: string): string {
  return path.join(folder, 'endpoints.json');
}

export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** The secrets that other programs hold. They are kept, so that those programs still work after a restart. */
export function accessOf(folder: string): Access {
  const file = path.join(folder, 'access.json');
  if (!existsSync(file)) writeFileWhole(file, JSON.stringify({ nats_pass: newSecret(), http_token: newSecret() }));
  try {
    return accessSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    throw new Error(`${file} must hold nats_pass and http_token, of 16 letters or digits each; delete it for new ones`);
  }
}
