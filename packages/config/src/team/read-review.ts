import path from 'node:path';
import { type Reviewer, reviewerSchema, type Team } from '@crewbus/protocol';
import { reviewerForm } from '../forms/agent-form.ts';
import { readForm } from '../forms/read-form.ts';
import { reviewForm } from '../forms/team-form.ts';
import type { Place } from '../source/place.ts';
import { checkReferences } from './check-agents.ts';
import { readAgents, type Surroundings, type WrittenAgent } from './read-agents.ts';

const REVIEW_KEYS = Object.keys(reviewForm.shape);

/** A team file that is a review section alone is cut into that section and whatever else it sets. */
export function splitReviewFile(root: Place, file: string | null): { team: Place; review?: Place } {
  const agents = root.at('agents');
  const entries = [...agents.items(), ...agents.keys.map((key) => agents.at(key))];
  const onlyReviewers =
    root.keys.every((key) => REVIEW_KEYS.includes(key)) &&
    entries.some((entry) => entry.keys.some((key) => ['binary', 'weight', 'focus'].includes(key)));
  const saysSo = root.keys.includes('verdict_strategy') || /^review[-_]agents\./.test(path.basename(file ?? ''));
  const hasOwnParts = ['review', 'orchestrator'].some((key) => root.keys.includes(key));
  if (hasOwnParts || !root.keys.includes('agents') || !(saysSo || onlyReviewers)) return { team: root };
  root.notice('this file is a review section, so its agents are reviewers');
  const keeping = (inReview: boolean): Place => {
    const keys = root.keys.filter((key) => REVIEW_KEYS.includes(key) === inReview);
    return root.holding(Object.fromEntries(keys.map((key) => [key, root.at(key).value])));
  };
  return { team: keeping(false), review: keeping(true) };
}

export async function readReview(
  section: Place,
  workers: WrittenAgent[],
  surroundings: Surroundings,
): Promise<Partial<Team['review']>> {
  const place = section.isEmpty ? await surroundings.files.openIfThere('.ai/review-agents.yaml') : section;
  if (!place) return {};
  const { values, at } = readForm(place, reviewForm);
  const written = await readAgents(at('agents'), reviewerForm, surroundings);
  checkReferences(written, [...workers, ...written]);
  const agents = written.map(asReviewer);
  const voters = agents.filter((reviewer) => reviewer.enabled).length;
  if (voters > 0 && (values.min_verdicts ?? 0) > voters) {
    at('min_verdicts').notice(`min_verdicts is more than the ${voters} enabled reviewers, so no review can pass`);
  }
  return { ...values, agents };
}

function asReviewer({ agent, values }: WrittenAgent): Reviewer {
  const { weight, focus, enabled } = values;
  return reviewerSchema.parse({ ...agent, weight, focus, enabled, rights: { ...agent.rights, write: false } });
}
