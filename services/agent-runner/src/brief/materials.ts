import { isUtf8 } from 'node:buffer';
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { type Artifact, matcherOf, oneLine, type Setback, type WorkOrder } from '@crewbus/protocol';
import type { CheckedOut } from '@crewbus/workspace';
import type { Job } from '../jobs/job.ts';

/** Something that a brief quotes if there is room, and otherwise gives by its path. */
export interface Material {
  readonly title: string;
  /** From the worktree's root, or absolute. */
  readonly path: string;
  /** Null for what is binary, or could never fit. */
  readonly text: string | null;
  /** Whether its two ends are worth quoting without the middle. */
  readonly mayBeCut?: boolean;
  /** An agent that remembers its earlier attempt is sent only what is news. */
  readonly isNews?: boolean;
}

/** The state of the worktree in which the agent starts. */
export interface StartingPoint extends CheckedOut {
  readonly setupFault: Setback | null;
}

type Source = Pick<Job, 'workspace' | 'artifacts'> & { folder: Pick<Job['folder'], 'scratch'> };
type Note = Omit<Material, 'path' | 'text'> & { name: string; content: string | Artifact };

export const GOAL_LENGTH = 600;
/** No text has more bytes to a token than this. */
const BYTES_PER_TOKEN = 4;
/** Past this many budgets of files, more reading only finds more that won't fit. */
const BUDGETS_TO_READ = 4;

/** The most needed come first. Whatever isn't a file of the worktree is written to the scratch folder. */
export async function gatherMaterials(source: Source, order: WorkOrder, start: StartingPoint): Promise<Material[]> {
  const { agent, task, scope } = order;
  const shelf = new Shelf(source, agent.context_budget * BYTES_PER_TOKEN);
  const accepted = scope.accepted_contracts.map((contract) => contract.path);
  const wanted = [...agent.input_contracts, ...agent.output_contracts, ...accepted, ...task.reads];
  const files = await source.workspace.filesMatching(wanted);
  const isContract = matcherOf([...scope.contracts, ...accepted]);

  for (const note of [...newsOf(order, start), ...standingNotes(order)]) await shelf.addNote(note);
  // A contract may have changed since the last attempt.
  for (const file of files) if (isContract(file.path)) await shelf.addFile(file, `Contract ${file.path}`, true);
  for (const note of dependencyNotes(order)) await shelf.addNote(note);
  for (const file of files) if (!isContract(file.path)) await shelf.addFile(file, `File ${file.path}`, false);
  return shelf.materials;
}

/** A task of a bare graph or a pipeline has no objective of its own. */
export function takesWholeGoal({ task, goal }: WorkOrder): boolean {
  return goal !== '' && (task.description ?? task.title ?? goal) === goal;
}

function newsOf({ guidance, setback }: WorkOrder, { setupFault }: StartingPoint): Note[] {
  const notes = [
    { title: 'Answers and rulings, oldest first', name: 'answers.md', content: guidance.join('\n\n') },
    { title: 'Why the last attempt came back', name: 'setback.txt', content: setback?.detail ?? '' },
    { title: 'Output of the failed setup', name: 'setup.txt', content: setupFault?.detail ?? '' },
  ];
  return notes.map((note) => ({ ...note, mayBeCut: true, isNews: true }));
}

function standingNotes(order: WorkOrder): Note[] {
  const { memory, goal } = order;
  const of = (kind: string): WorkOrder['memory'] => memory.filter((entry) => entry.kind === kind);
  const constraints = of('constraint').map(({ id, text }) => `${id}: ${text}`);
  const lessons = of('lesson').map(({ text }) => text);
  const isGoalCut = goal.length > GOAL_LENGTH && !takesWholeGoal(order);
  return [
    { title: "The team's constraints", name: 'constraints.md', content: constraints.join('\n') },
    { title: 'The goal in full', name: 'goal.md', content: isGoalCut ? goal : '' },
    { title: 'Lessons from earlier work in this repository', name: 'lessons.md', content: lessons.join('\n\n') },
  ];
}

/** Every summary comes before any report. */
function dependencyNotes({ dependencies }: WorkOrder): Note[] {
  const summaries = dependencies.map(({ task, title, paths, hand_off }) => {
    const isDone = hand_off !== null || paths.length > 0;
    const said = isDone ? (hand_off?.summary ?? 'Done.') : 'Skipped or replaced: do not count on its work.';
    const changed = paths.length > 0 ? `\n  Among the files that it changed: ${paths.join(', ')}` : '';
    const issues = (hand_off?.known_issues ?? []).map((issue) => `\n  Known issue: ${issue}`);
    return `${task} (${oneLine(title, 100)}): ${said}${issues.join('')}${changed}`;
  });
  const documents = dependencies.flatMap(({ task, hand_off }): Note[] => [
    ...(hand_off?.outputs ?? []).map(({ name, content }) => ({ title: `${name}, from task "${task}"`, name, content })),
    { title: `Report of task "${task}"`, name: 'report.md', content: hand_off?.report ?? '' },
  ]);
  const title = 'The tasks that this one builds on';
  return [{ title, name: 'dependencies.md', content: summaries.join('\n'), mayBeCut: true }, ...documents];
}

class Shelf {
  readonly materials: Material[] = [];
  private bytesToRead: number;

  constructor(
    private readonly source: Source,
    private readonly budgetBytes: number,
  ) {
    this.bytesToRead = budgetBytes * BUDGETS_TO_READ;
  }

  async addNote({ name, content, ...note }: Note): Promise<void> {
    if (content === '') return;
    // An artifact's name is an agent's text, so only its harmless characters go into a path.
    const harmless = path.basename(name).replace(/[^\p{L}\p{N}._-]/gu, '_');
    const file = path.join(this.source.folder.scratch, 'inputs', `${this.materials.length + 1}-${harmless.slice(-60)}`);
    await mkdir(path.dirname(file), { recursive: true });
    if (typeof content === 'string') await writeFile(file, content);
    else await copyFile(this.source.artifacts.pathOf(content), file);
    const text = typeof content === 'string' ? content : await this.read(file, content.size);
    this.materials.push({ ...note, path: file, text });
  }

  async addFile(file: { path: string; size: number }, title: string, isNews: boolean): Promise<void> {
    const text = await this.read(path.join(this.source.workspace.path, file.path), file.size);
    this.materials.push({ title, path: file.path, text, isNews });
  }

  private async read(file: string, size: number): Promise<string | null> {
    if (size > Math.min(this.budgetBytes, this.bytesToRead)) return null;
    this.bytesToRead -= size;
    const bytes = await readFile(file);
    return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null;
  }
}
