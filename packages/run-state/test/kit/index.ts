export * from './events.ts';
export * from './run.ts';
export * from './samples.ts';
