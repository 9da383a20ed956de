// Plays every part in the shop's run: `node shop-agent.mjs PART`.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { CREWBUS_TASK: task, CREWBUS_RESULT: resultFile, BOARD: board } = process.env;
const prompt = readFileSync(0, 'utf8');

function write(file, text) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
  console.log(`→ write_file\n    path: ${file}\n  │ ${text.split('\n').length} lines written`);
}

const refund = (guard) => `import { gateway } from './gateway.js';

export async function refund(order) {
${guard}  const { id } = await gateway.refund(order.charge, order.totalCents);
  return { ...order, refund: id };
}
`;

const WORK = {
  model() {
    write('src/orders/status.js', "export const STATUSES = ['placed', 'shipped', 'cancelled'];\n");
    return { summary: 'Orders have a cancelled status.' };
  },
  refunds() {
    write('src/payments/refund.js', refund(prompt.includes('twice') ? '  if (order.refund) return order;\n' : ''));
    return { summary: 'Refunds the **whole** charge through `gateway.refund`.', confidence: 'high' };
  },
  async api() {
    console.log('I will look at the routes first.\n→ run_command\n    command: npm test\n  │ \x1b[32m12 passed\x1b[0m');
    while (!existsSync(path.join(board, 'go'))) await sleep(20);
    write('src/api/cancel.js', "export const route = 'POST /orders/:id/cancel';\n");
    return { summary: 'Adds the route.' };
  },
  email() {
    if (!prompt.includes('five days')) return { status: 'blocked', question: 'How long should I say a refund takes?' };
    write('src/email/cancelled.txt', 'Your refund takes five days.\n');
    return {};
  },
};

function work() {
  if (WORK[task]) return WORK[task]();
  write(`src/${task}/index.js`, `export const name = '${task}';\n`);
  return {};
}

function review() {
  if (task !== 'refunds') return { verdict: 'PASS', findings: [] };
  const file = 'src/payments/refund.js';
  return prompt.includes('if (order.refund)')
    ? { verdict: 'PASS', findings: [{ level: 'suggest', file, line: 5, text: 'Pass an idempotency key too.' }] }
    : { verdict: 'FAIL', findings: [{ level: 'block', file, line: 4, text: 'A second click refunds it twice.' }] };
}

function plan() {
  return { tasks: [{ id: 'wishlist', title: 'Add a wish list', files: ['src/wishlist/**'] }] };
}

const [play, cost_usd] = { work: [work, 0.11 + task?.length * 0.03], review: [review, 0.04], plan: [plan] }[
  process.argv[2]
];
writeFileSync(resultFile, JSON.stringify({ ...(await play()), cost_usd }));
