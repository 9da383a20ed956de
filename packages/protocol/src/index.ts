export * from './evidence.ts';
export * from './limits.ts';
export * from './plan.ts';
export * from './team.ts';
export * from './values.ts';
