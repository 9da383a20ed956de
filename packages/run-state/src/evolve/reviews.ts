import type { EventOf, Finding, ReviewOutcome } from '@crewbus/protocol';
import { lastAttempt, taskOf } from '../queries.ts';
import type { Attempt, Review, RunState, Vote } from '../state.ts';
import type { Evolvers } from './index.ts';
import { closeJob, openJob, spend } from './ledger.ts';
import { unblock, withoutInquiryAbout } from './planning.ts';
import { newAttempt, updateAttempt, updateTask } from './task-table.ts';

/** The review may be of an earlier attempt, when its report comes late. */
export function updateReview(state: RunState, id: string, lease: string, changes: Partial<Review>): RunState {
  const attempt = taskOf(state, id).attempts.find(({ reviews }) => reviews.some((review) => review.lease === lease));
  const reviews = attempt?.reviews.map((review) => (review.lease === lease ? { ...review, ...changes } : review));
  return attempt ? updateAttempt(state, id, { reviews }, attempt.lease) : state;
}

function withVote(state: RunState, id: string, vote: Vote): RunState {
  return updateAttempt(state, id, { votes: [...lastAttempt(taskOf(state, id)).votes, vote] });
}

function voteOf(reviewer: string, outcome: ReviewOutcome): Vote | null {
  const findings: Finding[] = outcome.kind === 'verdict' ? outcome.findings : [];
  if (outcome.kind === 'verdict') return { reviewer, verdict: outcome.verdict, findings, reason: null };
  return outcome.kind === 'question' ? { reviewer, verdict: 'QUESTION', findings, reason: outcome.question } : null;
}

function submittedAttempt({ change, at, seq }: EventOf<'change_submitted'>): Attempt {
  const attempt = newAttempt({ attempt: 1, lease: 'submitted', agent: 'a person', base: change.base, at, seq });
  return { ...attempt, endedAt: at, outcome: { kind: 'passed' }, change };
}

export const reviewEvolvers = {
  change_submitted: (state, event) =>
    updateTask({ ...state, documents: event.documents }, event.task, {
      phase: 'REVIEWING',
      attempts: [submittedAttempt(event)],
    }),

  review_assigned(state, { task, lease, runner, instance, reviewer, at }) {
    const evidence = { outcome: null, prompts: [], report: null, transcript: null, usage: null };
    const review = { reviewer, lease, assignedAt: at, endedAt: null, forgiven: false, ...evidence };
    const noted = updateAttempt(state, task, { reviews: [...lastAttempt(taskOf(state, task)).reviews, review] });
    return openJob(noted, lease, { kind: 'review', place: { runner, instance }, task, reviewer });
  },

  review_finished(state, { task, lease, reviewer, at, outcome, prompts, report, transcript, usage }) {
    const evidence = { endedAt: at, outcome, prompts, report, transcript, usage };
    const finished = updateReview(spend(closeJob(state, lease), usage), task, lease, evidence);
    const vote = voteOf(reviewer, outcome);
    return vote ? withVote(finished, task, vote) : finished;
  },

  reviewer_excused: (state, { task, reviewer, verdict, reason }) =>
    withVote(state, task, { reviewer, verdict, findings: [], reason }),

  review_concluded: (state, { task, verdict, strategies, reason }) =>
    updateAttempt(state, task, { conclusion: { verdict, strategies, reason } }),

  review_reopened(state, { task, answer }) {
    const blocked = taskOf(state, task);
    const { votes, reviews } = lastAttempt(blocked);
    const asked = votes.flatMap(({ verdict, reason }) =>
      verdict === 'QUESTION' ? `A reviewer asked: ${reason}\n` : [],
    );
    const reopened = updateAttempt(state, task, {
      votes: votes.filter(({ verdict }) => verdict === 'PASS' || verdict === 'FAIL'),
      reviews: reviews.map((review) => ({ ...review, forgiven: true })),
      conclusion: null,
      setback: null,
    });
    const guidance = answer === null ? [] : [`${asked.join('')}A person answered: ${answer}`];
    return updateTask(reopened, task, {
      phase: 'REVIEWING',
      blocked: null,
      guidance: [...blocked.guidance, ...guidance],
    });
  },

  approval_requested(state, { task, reasons }) {
    const blocked = { reason: `needs a person's approval: ${reasons.join('; ')}`, waitsFor: 'person' } as const;
    return updateTask(updateAttempt(state, task, { heldFor: reasons }), task, { blocked });
  },

  change_approved: (state, { task, by, at, overrules }) =>
    updateAttempt(withoutInquiryAbout(state, task), task, { signOff: { by, at, overrules } }),

  change_rejected(state, { task, by, reason }) {
    const findings = lastAttempt(taskOf(state, task)).setback?.detail;
    const detail = [reason, findings].filter(Boolean).join('\n\n');
    const setback = { cause: 'rejected', reason: `${by} rejected it`, detail } as const;
    const rejected = updateAttempt(state, task, { setback });
    return unblock(rejected, task, reason ? [`A person rejected an earlier attempt: ${reason}`] : []);
  },
} satisfies Partial<Evolvers>;
