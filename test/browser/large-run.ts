const ABREAST = 8;
const FILE = { sha256: '0'.repeat(64), size: 1 };

/**
 * The events of a run in which eight tasks go abreast, written out, since a real one would take too long. It has no
 * artifacts and no commits, so it fails an audit.
 */
export function largeRun(taskCount, doneCount) {
  const startMs = Date.now() - 3_600_000;
  const events = [];
  const add = (type, fields) => {
    const at = new Date(startMs + events.length * 100).toISOString();
    events.push({ seq: events.length + 1, run_id: 'large', at, type, ...fields });
  };
  const commitOf = (number) => number.toString(16).padStart(40, '0');
  const tasks = Array.from({ length: taskCount }, (_, at) => ({
    id: `t${at}`,
    title: `Part ${at}`,
    files: [`src/part-${at}/**`],
    depends_on: [at - ABREAST, ...(at % 3 === 0 ? [at - ABREAST - 1] : [])]
      .filter((on) => on >= 0)
      .map((on) => `t${on}`),
  }));
  const team = { agents: [{ name: 'builder', program: { kind: 'command', argv: ['true'] } }] };
  let head = commitOf(0);
  const move = (lease, from, to) => {
    add('move_requested', { lease, from, to });
    add('branch_moved', { lease, from, to });
    head = to;
  };

  const request = { by: 'Tester', mode: 'work', goal: 'A large goal', branch: 'crewbus/large', base_branch: 'main' };
  add('run_requested', { ...request, team, fix_base: false, supervisor: null });
  add('plan_accepted', { by: 'person', plan: { tasks } });
  add('base_checked', { lease: 'base', branch: 'main', commit: head, tree: head, checks: [], setback: null });
  move('start', null, head);
  for (let first = 0; first < taskCount; first += ABREAST) {
    const wave = tasks.slice(first, first + ABREAST).map(({ id }) => ({ task: id, lease: id }));
    for (const job of wave) {
      add('task_assigned', { ...job, runner: 'local', instance: 'one', attempt: 1, agent: 'builder', base: head });
      add('task_started', { ...job, brief: FILE, prompt: FILE });
    }
    const done = wave.slice(0, doneCount - first);
    const commit = commitOf(first + 1);
    const parcel = { base: head, commit, tree: commit, bundle: FILE, lfs: [] };
    for (const job of done) {
      const usage = { model: null, cost_usd: 0.1, tokens: null, tool_calls: null };
      const nothing = { transcript: null, hand_off: null, conversation: null, checks: [] };
      add('attempt_finished', {
        ...job,
        ...nothing,
        usage,
        outcome: { kind: 'passed' },
        change: { ...parcel, paths: [] },
      });
      add('task_approved', { task: job.task, attempt: 1, commit });
    }
    const lease = `merge-${first}`;
    add('merge_requested', { lease, onto: head, tasks: done.map(({ task }) => task) });
    add('merge_verified', {
      lease,
      parcel,
      checks: [],
      commits: done.map(({ task }) => ({ task, source: commit, commit })),
    });
    move(`move-${first}`, head, commit);
    for (const { task } of done) add('task_done', { task, commit });
    if (first + ABREAST > doneCount) break;
  }
  return events;
}
