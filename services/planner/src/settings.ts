import { readFileSync } from 'node:fs';
import type { HttpAddress } from '@crewbus/http-api';
import { describeIssues, type Intake, intakeSchema } from '@crewbus/protocol';
import { z } from 'zod';
import type { WebhookTarget } from './webhook.ts';

export interface Settings {
  /** Null where there is no token, since the API is never served without one. */
  readonly http: HttpAddress | null;
  readonly intake: Intake | null;
  readonly webhook: WebhookTarget | null;
}

const secret = z.string().min(16, 'must have at least 16 characters').optional();

const variablesSchema = z.object({
  CREWBUS_TOKEN: secret,
  CREWBUS_HTTP_HOST: z.string().default('127.0.0.1'),
  CREWBUS_HTTP_PORT: z.coerce.number().int().min(0).max(65_535).default(0),
  CREWBUS_HTTP_ALLOW_HOSTS: z.string().default(''),
  CREWBUS_INTAKE_FILE: z.string().optional(),
  CREWBUS_WEBHOOK_URL: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
  CREWBUS_WEBHOOK_SECRET: secret,
});

/** An empty variable counts as unset, as compose files leave them. */
export function settingsOf(env: NodeJS.ProcessEnv): Settings {
  const { data, error } = variablesSchema.safeParse(Object.fromEntries(Object.entries(env).filter(([, set]) => set)));
  if (!data) throw new Error(describeIssues(error));
  const { CREWBUS_TOKEN: token, CREWBUS_HTTP_HOST: host, CREWBUS_HTTP_PORT: port, CREWBUS_INTAKE_FILE: file } = data;
  const { CREWBUS_WEBHOOK_URL: url, CREWBUS_WEBHOOK_SECRET: secret } = data;
  if (url && !secret) throw new Error('CREWBUS_WEBHOOK_URL needs CREWBUS_WEBHOOK_SECRET, to sign what is sent');
  const allowHosts = data.CREWBUS_HTTP_ALLOW_HOSTS.split(/[\s,]+/).filter(Boolean);
  return {
    http: token ? { token, host, port, allowHosts } : null,
    intake: file ? intakeSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : null,
    webhook: url && secret ? { url, secret } : null,
  };
}
