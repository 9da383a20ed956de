import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { Project } from '../../support/project.ts';
import { makeTestTools } from '../../support/test-tools.ts';
import { stateLine } from './state-line.ts';

const hand = (result) => `echo '${JSON.stringify(result)}' > "$CREWBUS_RESULT"`;

const TASKS = {
  survey: { files: [], script: hand({ report: 'There is one file.' }) },
  menu: {
    title: 'Write the menu',
    acceptance: ['It has soup'],
    script: `if [ $CREWBUS_ATTEMPT = 1 ]; then echo TODO > menu; else printf 'soup\\nbread\\n' > menu; fi; ${hand({ summary: 'Two dishes.', cost_usd: 0.25 })}`,
  },
  prices: { title: 'Set the prices', depends_on: ['survey'], script: 'echo 4 > prices' },
};

/** A run with contracts, a report, a failed attempt, two merges, and a squash onto a branch that has moved. */
export async function freezeFixtures(folder) {
  const removeTools = await makeTestTools();
  const project = new Project();
  try {
    const run = project.planned(TASKS, { merge_rules: { auto_verify: ['! grep -s TODO menu'] } });
    const plan = JSON.parse(readFileSync(`${project.root}/plan.json`, 'utf8'));
    const contracts = [{ path: '.agent/contracts/menu.md', content: 'One dish a line.\n' }];
    project.write({ '../plan.json': { ...plan, goal: 'Open a kitchen', contracts } });
    await project.json(run);
    project.commit({ LICENSE: 'Free\n' });
    const summary = await project.json(['land', '--squash']);
    assert.equal((await project.json(['audit', 'verify'])).verdict, 'PASS');

    const lines = [];
    for (const { seq } of await project.events())
      lines.push(stateLine(seq, await project.json(['replay', '--at', `${seq}`])));
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    await project.json(['audit', 'export', '--out', `${folder}/export.tar`]);
    writeFileSync(`${folder}/checkpoint.json`, (await project.crewbus('audit', 'checkpoint')).stdout);
    writeFileSync(`${folder}/summary.json`, `${JSON.stringify(summary, null, 2)}\n`);
    writeFileSync(`${folder}/states.txt`, `${lines.join('\n')}\n`);
    // The log's artifacts are those in the export.
    new Database(`${project.state}/events.db`).prepare('VACUUM INTO ?').run(`${folder}/events.db`);
  } finally {
    project.remove();
    removeTools();
  }
}
