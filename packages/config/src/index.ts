export { ConfigError } from './config-error.ts';
export { detectProject, type Project } from './first-use/detect-project.ts';
export { starterTeamFile } from './first-use/starter-team-file.ts';
export { teamFileJsonSchema } from './forms/json-schema.ts';
export { loadPlan } from './load-plan.ts';
export { type LoadedTeam, loadTeam } from './load-team.ts';
export { planToYaml } from './plan-to-yaml.ts';
export { readText } from './source/read-text.ts';
