import type { EventOf } from '@crewbus/protocol';
import { isRunnerJob, lastAttempt, taskOf } from '../queries.ts';
import type { RunState } from '../state.ts';
import type { Evolvers } from './index.ts';
import { closeJob, openJob, spend } from './ledger.ts';
import { countMishap, unblock, withoutInquiryAbout } from './planning.ts';
import { updateReview } from './reviews.ts';
import { newAttempt, updateAttempt, updateTask } from './task-table.ts';

function recordSetback(state: RunState, event: EventOf<'task_sent_back' | 'task_blocked'>): RunState {
  const noted = updateAttempt(state, event.task, { setback: event.setback, counted: event.counted });
  return updateTask(noted, event.task, { approval: null, blocked: null });
}

/** A text that was accepted against the old contract would undo the one that has just landed. */
function voidRivalContracts(state: RunState, landed: string): RunState {
  let next = state;
  for (const { path } of taskOf(state, landed).acceptedContracts) {
    for (const [id, { phase, acceptedContracts, guidance }] of next.tasks) {
      const kept = acceptedContracts.filter((contract) => contract.path !== path);
      if (id === landed || phase === 'DONE' || kept.length === acceptedContracts.length) continue;
      const note = `Task "${landed}" changed ${path} first, so your accepted text is void. Ask again if you still need it.`;
      next = updateTask(next, id, { acceptedContracts: kept, guidance: [...guidance, note] });
    }
  }
  return next;
}

export const taskEvolvers = {
  task_assigned(state, event) {
    const { task, lease, runner, instance } = event;
    const attempts = [...taskOf(state, task).attempts, newAttempt(event)];
    const assigned = updateTask(state, task, { phase: 'ASSIGNED', attempts });
    return openJob(assigned, lease, { kind: 'work', place: { runner, instance }, task, agentEnd: null });
  },

  agent_ended(state, { lease, usage }) {
    const job = state.jobs.get(lease);
    return job?.kind === 'work' ? openJob(state, lease, { ...job, agentEnd: { usage } }) : state;
  },

  task_started: (state, { task, brief, prompt }) =>
    updateTask(updateAttempt(state, task, { brief, prompt }), task, { phase: 'IN_PROGRESS' }),

  attempt_finished(state, event) {
    const {
      task,
      lease,
      at,
      outcome,
      change,
      hand_off,
      checks,
      transcript,
      usage,
      conversation,
      concerns = [],
    } = event;
    const evidence = { endedAt: at, outcome, change, handOff: hand_off, checks, transcript, usage, conversation };
    const finished = updateAttempt(spend(closeJob(state, lease), usage), task, { ...evidence, concerns });
    return outcome.kind === 'passed' ? updateTask(finished, task, { phase: 'REVIEWING' }) : finished;
  },

  lease_revoked(state, { task, lease, at }) {
    const job = state.jobs.get(lease);
    const closed = closeJob(countMishap(state, lease), lease);
    if (!job || !isRunnerJob(job)) return closed;
    const revoked = { ...closed, unreported: state.unreported.set(lease, task) };
    if (job.kind === 'review') return updateReview(revoked, job.task, lease, { endedAt: at });
    return task === null ? revoked : updateAttempt(revoked, task, { endedAt: at });
  },

  work_salvaged(state, { task, lease, change, transcript, usage }) {
    const paid = spend({ ...state, unreported: state.unreported.delete(lease) }, usage);
    if (task === null) return paid;
    // The lease is that of an attempt or of a review, and the other update finds nothing to change.
    return updateReview(updateAttempt(paid, task, { change, transcript, usage }, lease), task, lease, {
      transcript,
      usage,
    });
  },

  task_sent_back: (state, event) => updateTask(recordSetback(state, event), event.task, { phase: 'CHANGES_REQUIRED' }),

  task_blocked(state, event) {
    const { task, reason, waits_for: waitsFor, setback } = event;
    const blocked = updateTask(recordSetback(state, event), task, {
      phase: 'BLOCKED',
      blocked: { reason, waitsFor },
      handedIn: null,
    });
    if (waitsFor === 'person') return blocked;
    const inquiry = { kind: setback.cause === 'contract' ? 'ruling' : 'replan', task } as const;
    return {
      ...blocked,
      inquiries: [...state.inquiries, { inquiry, rejections: 0, rejected: null, mishaps: 0, limitedAt: [] }],
    };
  },

  task_approved: (state, { task, seq, at }) =>
    updateTask(state, task, { phase: 'APPROVED', blocked: null, approval: { seq, at } }),

  task_done(state, { task, commit, seq }) {
    const changes = commit ? taskOf(state, task).acceptedContracts.map(({ path }) => ({ path, seq })) : [];
    const noted = changes.length > 0 ? { ...state, contractChanges: [...state.contractChanges, ...changes] } : state;
    return updateTask(voidRivalContracts(noted, task), task, {
      phase: 'DONE',
      commit,
      doneSeq: seq,
      resolution: 'finished',
    });
  },

  question_answered(state, { task, text }) {
    const { setback } = lastAttempt(taskOf(state, task));
    const asked = setback?.cause === 'question' ? `You asked: ${setback.detail}\n` : '';
    return unblock(state, task, [`${asked}A person answered: ${text}`]);
  },

  task_retried: (state, { task, handed_in }) => updateTask(unblock(state, task), task, { handedIn: handed_in }),

  task_skipped: (state, { task }) =>
    updateTask(withoutInquiryAbout(state, task), task, { phase: 'DONE', blocked: null, resolution: 'skipped' }),

  contract_ruled(state, { task, contract, accept, reason }) {
    const { acceptedContracts, forgiven } = taskOf(state, task);
    const ruling = accept
      ? `Your change to ${contract.path} was accepted. The new text is in place and lands with your work: leave it as it is.`
      : `Your change to ${contract.path} was refused, so work with the contract as it is.`;
    const others = acceptedContracts.filter(({ path }) => path !== contract.path);
    return updateTask(unblock(state, task, [`${ruling} ${reason}`.trim()]), task, {
      acceptedContracts: accept ? [...others, contract] : acceptedContracts,
      // A ruling gives no fresh allowance, or a task could ask its way past every bound.
      forgiven,
    });
  },
} satisfies Partial<Evolvers>;
