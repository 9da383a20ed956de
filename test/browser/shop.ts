import path from 'node:path';
import { ServedProject, until } from '../api/served-project.ts';

const playing = (part) => ['node', path.join(import.meta.dirname, 'shop-agent.mjs'), part];

function task(id, title, folder, depends_on, rest = {}) {
  return { id, title, files: [`src/${folder}/**`], depends_on, ...rest };
}

const PLAN = {
  goal: 'Let customers cancel an order',
  tasks: [
    task('model', 'Add the cancelled status', 'orders', []),
    task('stock', 'Put items back in stock', 'stock', []),
    task('api', 'Add the cancel endpoint', 'api', ['model', 'stock']),
    task('refunds', 'Refund the payment', 'payments', ['model'], {
      description: 'When an order is cancelled, refund its charge in full through the payment gateway.',
      acceptance: ['The refund is recorded on the order'],
    }),
    task('email', 'Confirm by email', 'email', ['model']),
    task('export', 'Show it in the CSV export', 'export', ['stock'], {
      agent: 'front-end',
      verify: ['sh check-export.sh'],
    }),
    task('button', 'Add the cancel button', 'button', ['api'], { agent: 'front-end' }),
    task('journey', 'Test the whole journey', 'journey', ['button', 'refunds', 'email']),
  ],
};

/** A shop under `crewbus up`, whose run comes to have a task at each kind of stop. */
export class Shop extends ServedProject {
  override readonly teamFlags = this.team({
    agents: ['back-end', 'front-end'].map((name) => ({ name, command: playing('work') })),
    orchestrator: { command: playing('plan') },
    review: { agents: [{ name: 'second-opinion', command: playing('review') }] },
    merge_rules: { auto_verify: ['test -d src'], approval: ['src/payments/**'] },
    max_retry_steps: 2,
    budget_usd: 10,
  });

  /** Resolves once only `api` is at work, which goes on when "go" is posted. */
  async startRun() {
    this.commit({
      'src/orders/status.js': "export const STATUSES = ['placed', 'shipped'];\n",
      'check-export.sh': "printf '\\033[31mFAIL\\033[0m export: expected 7 columns, got 6\\n'; exit 1\n",
    });
    await this.up();
    const { run_id, error } = await this.http('/api/runs', { plan: PLAN });
    if (error) throw new Error(error);
    await until(async () => (await this.http('/api/overview'))[0].needs.length === 3);
    return run_id;
  }

  link(place = '') {
    return `${this.endpoints.http_url}/#/${place}?token=${this.endpoints.http_token}`;
  }
}
