import type { Inquiry } from '@crewbus/protocol';
import { taskOf } from '../queries.ts';
import type { OpenInquiry, RunState } from '../state.ts';
import type { Evolvers } from './index.ts';
import { closeJob, openJob, spend } from './ledger.ts';
import { readyQueueOf } from './ready-queue.ts';
import { defineTasks, updateTask } from './task-table.ts';

export function isSameInquiry(one: Inquiry, other: Inquiry): boolean {
  return one.kind === 'plan' ? other.kind === 'plan' : other.kind === one.kind && other.task === one.task;
}

export function withoutInquiryAbout(state: RunState, task: string): RunState {
  return {
    ...state,
    inquiries: state.inquiries.filter(({ inquiry }) => inquiry.kind === 'plan' || inquiry.task !== task),
  };
}

export function countMishap(state: RunState, lease: string): RunState {
  const job = state.jobs.get(lease);
  return job?.kind === 'inquiry' ? updateInquiry(state, job.inquiry, (open) => ({ mishaps: open.mishaps + 1 })) : state;
}

/** Lets a blocked task go on, with a fresh allowance of attempts. */
export function unblock(state: RunState, id: string, guidance: string[] = []): RunState {
  const task = taskOf(state, id);
  return updateTask(withoutInquiryAbout(state, id), id, {
    phase: 'CHANGES_REQUIRED',
    blocked: null,
    forgiven: task.attempts.length,
    guidance: [...task.guidance, ...guidance],
  });
}

function updateInquiry(
  state: RunState,
  inquiry: Inquiry,
  change: (open: OpenInquiry) => Partial<OpenInquiry>,
): RunState {
  return {
    ...state,
    inquiries: state.inquiries.map((open) =>
      isSameInquiry(open.inquiry, inquiry) ? { ...open, ...change(open) } : open,
    ),
  };
}

export const planningEvolvers = {
  orchestrator_assigned: (state, { lease, runner, instance, inquiry, agent }) =>
    openJob(state, lease, { kind: 'inquiry', place: { runner, instance }, inquiry, agent }),

  orchestrator_finished(state, { lease, usage, outcome, at }) {
    const job = state.jobs.get(lease);
    const noted =
      outcome.kind === 'rate_limited' && job?.kind === 'inquiry'
        ? updateInquiry(state, job.inquiry, (open) => ({ limitedAt: [...open.limitedAt, at] }))
        : state;
    return spend(closeJob(outcome.kind === 'setback' ? countMishap(noted, lease) : noted, lease), usage);
  },

  answer_rejected(state, { inquiry, answer, faults }) {
    const rejected = updateInquiry(state, inquiry, (open) => ({
      rejections: open.rejections + 1,
      rejected: { answer, faults },
    }));
    if (inquiry.kind !== 'plan') return rejected;
    // A plan whose contracts fail the checks is taken back. None of its tasks has started by then.
    const noTasks = { tasks: state.tasks.clear(), unfinished: 0, unstartedSeconds: 0, ready: readyQueueOf([]) };
    return { ...rejected, ...noTasks, plan: null, planApprover: null, contractsPending: false };
  },

  inquiry_escalated(state, { task, reason }) {
    return updateTask(withoutInquiryAbout(state, task), task, { blocked: { reason, waitsFor: 'person' } });
  },

  plan_accepted(state, event) {
    const { tasks, roles, contracts } = event.plan;
    return defineTasks({ ...state, plan: event, roles, contractsPending: contracts.length > 0 }, tasks, 'plan');
  },

  plan_approved: (state, { by }) => ({ ...state, planApprover: by }),

  // What becomes of the plan is in the events that follow.
  plan_rejected: (state) => state,

  plan_revised(state, { task, tasks, roles, replaced }) {
    const revised = defineTasks({ ...state, roles, replans: state.replans + 1 }, tasks, 'plan');
    if (!replaced) return unblock(revised, task);
    return updateTask(withoutInquiryAbout(revised, task), task, {
      phase: 'DONE',
      blocked: null,
      resolution: 'replaced',
    });
  },

  task_added(state, { definition, origin, needed_by }) {
    if (needed_by === null) return defineTasks(state, [definition], origin);
    const waiting = taskOf(state, needed_by).definition;
    return defineTasks(state, [definition, { ...waiting, depends_on: [...waiting.depends_on, definition.id] }], origin);
  },
} satisfies Partial<Evolvers>;
