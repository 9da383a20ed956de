import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { teamFileJsonSchema } from '../../src/index.ts';
import { FIXTURES } from '../scratch-repo.ts';

const schema = z.fromJSONSchema({ ...teamFileJsonSchema() });

test.each(['crewbus.yaml', 'team_config.json', 'pipeline.yaml'])('an editor accepts %s', (name) => {
  expect(schema.safeParse(parse(readFileSync(path.join(FIXTURES, name), 'utf8'))).error).toBeUndefined();
});

test.each(['agents: [{ cli: cluade }]', 'max_concurency: 2', 'merge_rules: { auto_land: 5 }'])(
  'an editor flags %s',
  (text) => {
    expect(schema.safeParse(parse(text)).success).toBe(false);
  },
);
