import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { GitError } from './errors.ts';
import { exportsOf, type Launched, launchGit } from './launcher.ts';

export type Variables = Record<string, string>;

export interface GitOptions {
  input?: string | Buffer | Readable;
  /** A file that takes the output. */
  appendTo?: string;
  /** Exit codes besides 0 that are answers, not failures. */
  answers?: number[] | 'any';
}

export interface GitOutput {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** They say where git and its config are installed, not which repository it works on. */
const INHERITED = new Set(['GIT_EXEC_PATH', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM']);

const VARIABLES: Variables = {
  LC_ALL: 'C',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
};

const SETTINGS: Variables = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'commit.gpgSign': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
};

/** Far beyond the biggest checkout. Git would wait for ever on a pipe that is named .gitignore, say. */
const TIMEOUT_MS = 30 * 60_000;

/** Runs git in one folder, so that neither inherited variables nor config can redirect it or make it wait. */
export class Git {
  private readonly env: NodeJS.ProcessEnv;
  private exports: string | undefined;

  constructor(
    readonly folder: string,
    private readonly variables: Variables = {},
    private readonly settings: Variables = {},
    private readonly inherited: NodeJS.ProcessEnv = inheritedVariables(),
  ) {
    this.env = {
      ...inherited,
      ...VARIABLES,
      ...variables,
      ...asVariables({ ...SETTINGS, ...settings }),
    };
  }

  with(change: { folder?: string; variables?: Variables; settings?: Variables }): Git {
    return new Git(
      change.folder ?? this.folder,
      { ...this.variables, ...change.variables },
      { ...this.settings, ...change.settings },
      this.inherited,
    );
  }

  async run(args: string[], options: GitOptions = {}): Promise<GitOutput> {
    const { input, appendTo } = options;
    if (input instanceof Readable) {
      const { output, ended } = this.start(args, options);
      const [stdout, ending] = await Promise.all([buffer(output), ended]);
      return { ...ending, stdout };
    }
    this.exports ??= exportsOf(this.env);
    const { folder, exports } = this;
    const launched = await launchGit({ args, folder, exports, input, appendTo, timeoutMs: TIMEOUT_MS });
    return { ...this.judge(args, options, launched), stdout: launched.stdout };
  }

  /** The output without its last newline. */
  async line(args: string[], options: GitOptions = {}): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, '');
  }

  /** The NUL-terminated fields that `-z` gives. */
  async fields(args: string[], options: GitOptions = {}): Promise<string[]> {
    return (await this.run(args, options)).stdout.toString().split('\0').slice(0, -1);
  }

  async *stream(args: string[], options: GitOptions = {}): AsyncIterable<Uint8Array> {
    const { output, ended } = this.start(args, options);
    // A reader that stops early has its own error to report.
    ended.catch(() => {});
    yield* output;
    await ended;
  }

  /** For a git that lives on, and that the caller talks to. */
  spawn(args: string[]): ChildProcessWithoutNullStreams {
    return spawn('git', args, { cwd: this.folder, env: this.env });
  }

  private start(args: string[], options: GitOptions): { output: Readable; ended: Promise<Omit<GitOutput, 'stdout'>> } {
    const { input } = options;
    const child = this.spawn(args);
    // Git may fail before it has read everything. Its exit code tells.
    child.stdin.on('error', () => {});
    if (input instanceof Readable) {
      input.on('error', (error) => child.stdin.destroy(error)).pipe(child.stdin);
      child.on('close', () => input.destroy());
    } else child.stdin.end(input);

    const timer = setTimeout(() => child.kill(), TIMEOUT_MS).unref();
    const closed = new Promise<number | string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('close', (code, signal) => resolve(code ?? `ended by ${signal}`));
    });
    const ended = Promise.all([closed, text(child.stderr)]).then(([code, stderr]) => {
      clearTimeout(timer);
      return this.judge(args, options, { code, stderr });
    });
    return { output: child.stdout, ended };
  }

  private judge(
    args: string[],
    { answers = [] }: GitOptions,
    { code, stderr }: Omit<Launched, 'stdout'>,
  ): Omit<GitOutput, 'stdout'> {
    if (typeof code === 'string') throw new GitError(args, this.folder, code);
    // A shell's own codes: git was not found, or a signal ended it.
    const isGits = code !== 126 && code !== 127 && code <= 129;
    if (code === 0 || (isGits && (answers === 'any' || answers.includes(code)))) return { code, stderr: stderr.trim() };
    throw new GitError(args, this.folder, stderr.trim() || `exit code ${code}`);
  }
}

function inheritedVariables(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_') || INHERITED.has(name)),
  );
}

export function nulTerminated(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}

/** Lets only a full object id through to git's arguments, where other text could be an option or a range. */
export function objectId(id: string): string {
  if (!isObjectId(id)) throw new TypeError(`expected a full git object id, got ${JSON.stringify(id)}`);
  return id;
}

export function isObjectId(id: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id);
}

function asVariables(settings: Variables): Variables {
  const entries = Object.entries(settings);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(entries.length)],
    ...entries.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}
