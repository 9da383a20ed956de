import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { shellWord } from '@crewbus/protocol';

export interface Launch {
  readonly args: readonly string[];
  readonly folder: string;
  /** From `exportsOf`. */
  readonly exports: string;
  readonly input?: string | Buffer;
  readonly appendTo?: string;
  readonly timeoutMs: number;
}

/** `code` is text when git did not end by itself. */
export interface Launched {
  readonly code: number | string;
  readonly stdout: Buffer;
  readonly stderr: string;
}

const IDLE_MS = 10_000;
const idle: Launcher[] = [];

/** Runs git from a long-lived shell, which starts a process in a fraction of the time that Node takes. */
export async function launchGit(launch: Launch): Promise<Launched> {
  const { args, folder, exports, input, appendTo } = launch;
  const inputFile = input?.length ? path.resolve(tmpdir(), `crewbus-${randomUUID()}`) : undefined;
  const redirections = `<${quoted(inputFile ?? '/dev/null')} ${appendTo ? `>>${quoted(appendTo)}` : '>&3'} 3>&-`;
  const command = `cd -P ${quoted(path.resolve(folder))} || exit 127; ${exports}; exec git ${args.map(quoted).join(' ')} ${redirections}`;
  try {
    if (inputFile && input) writeFileSync(inputFile, input, { flag: 'wx', mode: 0o600 });
    return await (idle.pop() ?? new Launcher()).run(command, launch.timeoutMs);
  } finally {
    if (inputFile) rmSync(inputFile, { force: true });
  }
}

/** A shell passes on only the variables that it can name. */
export function exportsOf(env: NodeJS.ProcessEnv): string {
  const variables = Object.entries(env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !SHELLS_OWN.test(name));
  return `export ${variables.map(([name, value = '']) => `${name}=${quoted(value)}`).join(' ')}`;
}

/** Bash refuses to set these, or they would be wrong after `cd`. */
const SHELLS_OWN = /^(PWD|OLDPWD|SHELLOPTS|BASHOPTS|BASH_\w+|E?UID|PPID|OPTIND)$/;

function quoted(text: string): string {
  if (text.includes('\0')) throw new TypeError(`git can't be given text with a NUL: ${JSON.stringify(text)}`);
  return shellWord(text);
}

/** One shell, which runs one command at a time. It ends when its input closes, however this process ends. */
class Launcher {
  private readonly shell = spawn('/bin/sh', [], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  private readonly retirement = setTimeout(() => this.leavePool() && this.shell.stdin.end(), IDLE_MS).unref();
  private onOutput = (_chunk: Buffer): void => {};
  private onEnd = (_cause: string): void => {};

  constructor() {
    const end = (cause: string): void => {
      this.leavePool();
      this.onEnd(cause);
    };
    this.shell
      .on('error', (error) => end(error.message))
      .on('exit', (code, signal) => end(`ended by ${signal ?? code}`));
    this.shell.stdin.on('error', () => {});
    this.shell.stdout.on('data', (chunk: Buffer) => this.onOutput(chunk));
    for (const handle of [this.shell, this.shell.stdin as Socket, this.shell.stdout as Socket]) handle.unref();
  }

  /** After git's output comes a mark that nothing in a repository can know, the exit code, git's errors and the mark again. */
  run(command: string, timeoutMs: number): Promise<Launched> {
    const mark = randomUUID();
    const chunks: Buffer[] = [];
    let tail = '';
    // It also keeps Node running until the answer is there.
    const timer = setTimeout(() => this.shell.pid && process.kill(-this.shell.pid, 'SIGKILL'), timeoutMs);
    this.shell.stdin.write(`{ said=$(exec 2>&1; ${command}); } 3>&1; printf '${mark}<%s %s${mark}>' "$?" "$said"\n`);
    return new Promise<Launched>((resolve) => {
      this.onEnd = (code): void => resolve({ code, stdout: Buffer.alloc(0), stderr: '' });
      this.onOutput = (chunk): void => {
        chunks.push(chunk);
        tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - mark.length - 1))).slice(-mark.length - 1);
        if (tail !== `${mark}>`) return;
        const all = Buffer.concat(chunks.splice(0));
        const at = all.lastIndexOf(`${mark}<`);
        const ending = all.toString('utf8', at + mark.length + 1, all.length - mark.length - 1);
        idle.push(this);
        this.retirement.refresh();
        resolve({
          code: Number.parseInt(ending, 10),
          stdout: all.subarray(0, at),
          stderr: ending.slice(ending.indexOf(' ') + 1),
        });
      };
    }).finally(() => clearTimeout(timer));
  }

  private leavePool(): boolean {
    const at = idle.indexOf(this);
    if (at >= 0) idle.splice(at, 1);
    return at >= 0;
  }
}
