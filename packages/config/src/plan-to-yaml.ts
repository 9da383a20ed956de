import type { Plan } from '@crewbus/protocol';
import { stringify } from 'yaml';

/** For a person to edit. Empty lists are left out, except where that would change their meaning. */
export function planToYaml(plan: Plan): string {
  const withoutDefaults = (key: unknown, value: unknown): unknown =>
    Array.isArray(value) && value.length === 0 && key !== 'files' && key !== 'rights' ? undefined : value;
  return stringify(plan, withoutDefaults, { aliasDuplicateObjects: false, lineWidth: 0 });
}
