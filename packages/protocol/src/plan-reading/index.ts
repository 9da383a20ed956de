export { findCycles } from './cycles.ts';
export { describeFault, type Fault, quoted } from './fault.ts';
export { type PlanReading, readPlan } from './read-plan.ts';
export { closestName, didYouMean, snakeCase } from './spelling.ts';
