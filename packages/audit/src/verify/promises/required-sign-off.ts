import { matcherOf } from '@crewbus/protocol';
import type { PromiseCheck } from './promise-check.ts';

/**
 * A change is approved only with the verdicts and the sign-off that its team requires. No event can hold a verdict or
 * a person's approval, so a record fails here whenever its team asks for either.
 */
export function requiredSignOff(): PromiseCheck {
  return (event, { team, tasks }) => {
    if (event.type !== 'task_approved' || event.commit === null) return undefined;
    const what = `approves task "${event.task}"`;
    const { agents, min_verdicts } = team.review;
    if (min_verdicts > 0 && agents.some(({ enabled }) => enabled)) {
      return `${what} without the verdicts of the team's reviewers`;
    }
    const { approval } = team.merge_rules;
    const paths = tasks.get(event.task)?.attempts.at(-1)?.change?.paths ?? [];
    const needsPerson = Array.isArray(approval) ? paths.some(matcherOf(approval)) : approval === 'all';
    return needsPerson ? `${what} without the approval of a person, which merge_rules.approval requires` : undefined;
  };
}
