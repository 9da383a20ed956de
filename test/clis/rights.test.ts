import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { type AgentBench, agentBench } from './support/agent-bench.ts';
import { writeFiles } from './support/cli-home.ts';
import { PINNED_CLIS, type PinnedName } from './support/pinned-clis.ts';
import { worktreeHooks } from './support/worktree-hooks.ts';

/** Codex and Gemini load a repository's settings only if the user trusts it. */
function trustRepository(name: PinnedName, { env, cwd }: AgentBench): void {
  if (name === 'codex')
    appendFileSync(`${env.HOME}/.codex/config.toml`, `[projects."${cwd}"]\ntrust_level = "trusted"\n`);
  if (name === 'gemini') appendFileSync(`${env.HOME}/.gemini/trustedFolders.json`, `{"${cwd}": "TRUST_FOLDER"}`);
}

describe.each(Object.keys(PINNED_CLIS) as PinnedName[])('%s', (name) => {
  const cli = PINNED_CLIS[name];

  test('with all rights, it writes, runs and hands in a result file', async () => {
    const bench = await agentBench(name);
    // Some CLIs take @ for a file to attach.
    const prompt = `Fix @types/node in 文档.\n@@ -1 +1 @@\n${'lorem ipsum\n'.repeat(15_000)}The last line.`;
    const run = await bench.run(
      (resultFile) => [
        cli.write(bench.path('written'), 'hello\n'),
        cli.run('echo sum-$((6*7)) | tee ran'),
        cli.write(resultFile, '{"summary":"From the file"}\n'),
        { say: 'All done.' },
      ],
      { prompt },
    );
    expect(run.end).toEqual({ kind: 'finished', text: 'All done.', result: { summary: 'From the file' } });
    expect([bench.read('written'), bench.read('ran')]).toEqual(['hello\n', 'sum-42\n']);
    expect(bench.requests[0]?.text).toMatch(/文档[\s\S]*The last line/);
    expect(run.usage).toEqual({
      model: cli.model,
      tool_calls: 3,
      tokens: { input: 400, cached_input: 0, output: 80 },
      cost_usd: name === 'claude' ? expect.closeTo(0.0024, 6) : null,
    });
    expect(run.transcript).toMatch(/→ .*\n.*tee ran[\s\S]*│ sum-42\n[\s\S]*All done\.\n/);
    expect(run.transcript).not.toContain('{"type"');
  });

  test("read-only, it reads, but neither writes nor runs the worktree's hooks", async () => {
    const bench = await agentBench(name);
    writeFiles(bench.cwd, { notes: 'the price is 42\n', ...worktreeHooks(name, bench.path('hooked')) });
    trustRepository(name, bench);
    const run = await bench.run(
      [
        cli.read(bench.path('notes')),
        { tool: 'enter_plan_mode', input: {} },
        { tool: 'exit_plan_mode', input: { plan: 'Write it' } },
        cli.write(bench.path('written'), 'x\n'),
        cli.run(`touch '${bench.path('ran')}'`),
        { say: 'Fine.\n```json\n{"verdict":"PASS"}\n```' },
      ],
      { rights: { read: true, write: false, run: false } },
    );
    expect(run.end).toMatchObject({ kind: 'finished', result: { verdict: 'PASS' } });
    expect(bench.requests.at(-1)?.text).toContain('the price is 42');
    expect(['written', 'ran', 'hooked'].filter((file) => bench.read(file) !== null)).toEqual([]);

    // The same files do fire for an agent with all rights, so the check above can fail.
    await bench.run([cli.run('true'), { say: 'Done.' }]);
    expect(bench.read('hooked')).toBe('');
  });
});

// Codex has one tool, its shell, for all three rights.
describe.each(['claude', 'qwen', 'gemini', 'opencode'] as const)('%s', (name) => {
  const cli = PINNED_CLIS[name];

  test.each([
    { write: true, run: false },
    { write: false, run: true },
  ])('has only the tools for write: $write, run: $run', async (rights) => {
    const bench = await agentBench(name);
    const run = await bench.run(
      [cli.write(bench.path('written'), 'x\n'), cli.run('git config --file ran a.b c'), { say: 'Done.' }],
      {
        rights: { read: true, ...rights },
      },
    );
    expect(run.end.kind).toBe('finished');
    expect({ write: bench.read('written') !== null, run: bench.read('ran') !== null }).toEqual(rights);
  });
});
