import {
  type AttemptOutcome,
  agentFor,
  type Change,
  type Fact,
  matcherOf,
  oneLine,
  type Setback,
} from '@crewbus/protocol';
import { lastAttempt, leaseOfTask, tasksOf, titleOf } from '../queries.ts';
import type { RunState, TaskState } from '../state.ts';
import { successorOf } from './fix-tasks.ts';
import { afterSetback, block, sendBack, timesMet } from './setbacks.ts';

type ContractRequest = Extract<AttemptOutcome, { kind: 'interface_change' }>;

/** After this many requests from one task, a person rules on the next. */
const MAX_ORCHESTRATOR_RULINGS = 3;

/** Every path that only the planner may change. */
export function contractGlobs(state: RunState, task: TaskState): string[] {
  const { input_contracts, output_contracts } = agentFor(task.definition, state.team);
  const planned = state.plan?.plan.contracts.map(({ path }) => path) ?? [];
  return [...state.team.contracts, ...planned, ...input_contracts, ...output_contracts];
}

export function onContractRequest(
  state: RunState,
  task: TaskState,
  request: ContractRequest,
  change: Change | null,
): Fact[] {
  const { id } = task.definition;
  const { path } = request.contract;
  const isProtected = matcherOf(state.team.merge_rules.protected, { ignoreCase: true })(path);
  if (isProtected || !matcherOf(contractGlobs(state, task))(path)) {
    const reason = `the agent asked to change ${path}, which is ${isProtected ? 'protected' : 'not a contract'}`;
    return afterSetback(state, id, { cause: 'result', reason, detail: '' }, change);
  }
  const setback: Setback = {
    cause: 'contract',
    reason: `asks to change ${path}: ${oneLine(request.reason)}`,
    detail: request.reason,
  };
  // A follow-up's request would bring follow-ups of its own, with no end, so it is for a person.
  const forOrchestrator =
    state.team.orchestrator && task.origin === 'plan' && timesMet(task, 'contract') < MAX_ORCHESTRATOR_RULINGS;
  return [block(id, setback, setback.reason, forOrchestrator ? 'orchestrator' : 'person')];
}

export function openContractRequest(task: TaskState): ContractRequest | undefined {
  const attempt = task.attempts.at(-1);
  const isOpen = task.phase === 'BLOCKED' && attempt?.setback?.cause === 'contract';
  return isOpen && attempt.outcome?.kind === 'interface_change' ? attempt.outcome : undefined;
}

export function rule(task: TaskState, by: string, accept: boolean, reason: string): Fact[] {
  const request = openContractRequest(task);
  return request
    ? [{ type: 'contract_ruled', task: task.definition.id, by, contract: request.contract, accept, reason }]
    : [];
}

export function readersOf(state: RunState, path: string, author: TaskState): TaskState[] {
  return tasksOf(state).filter(({ definition, acceptedContracts }) => {
    if (definition.id === author.definition.id) return false;
    const reads = [...definition.reads, ...agentFor(definition, state.team).input_contracts];
    return matcherOf(reads)(path) || acceptedContracts.some((contract) => contract.path === path);
  });
}

/** Tasks in flight that read a changed contract are briefed again, and finished ones get a follow-up. */
export function afterContractsLanded(state: RunState, landed: TaskState): Fact[] {
  const paths = landed.acceptedContracts.map(({ path }) => path);
  const readers = new Set(paths.flatMap((path) => readersOf(state, path, landed)));
  const news = `task "${landed.definition.id}" changed the contract ${paths.join(', ')}`;
  const setback: Setback = {
    cause: 'interrupted',
    reason: news,
    detail: 'Read its new text, and make your work fit it.',
  };

  return [...readers].flatMap((reader): Fact[] => {
    const { id } = reader.definition;
    const lease = leaseOfTask(state, id);
    if (lease) return [{ type: 'lease_revoked', task: id, lease, reason: news }, sendBack(id, setback)];
    if (reader.phase === 'APPROVED') return [sendBack(id, setback)];
    if (reader.resolution !== 'finished' || reader.origin !== 'plan') return [];
    const definition = {
      ...successorOf(state, reader, 'follow-up', lastAttempt(reader).agent),
      title: `Follow the changed contract: ${titleOf(reader.definition)}`,
      description:
        `After this work was done, ${news}. Bring the work in line with the new text. ` +
        `If nothing needs to change, say why in your report.\n\nThe work was:\n${reader.definition.description ?? titleOf(reader.definition)}`,
    };
    return [{ type: 'task_added', definition, origin: 'follow_up', after: id, needed_by: null }];
  });
}
