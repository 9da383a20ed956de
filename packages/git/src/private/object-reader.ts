import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import { GitError } from '../errors.ts';
import { type Git, objectId } from '../git.ts';

export interface GitObject {
  readonly type: string;
  readonly content: Buffer;
}

interface Question {
  readonly id: string;
  readonly resolve: (object: GitObject) => void;
  readonly reject: (error: Error) => void;
}

const ARGS = ['cat-file', '--batch'];
/** An idle reader ends after this long, so that a service at rest holds no process and no deleted pack. */
const IDLE_MS = 10_000;

/** Reads commits and trees through one long-lived git, since starting a process costs far more than any read. */
export class ObjectReader {
  private session: Session | undefined;

  constructor(private readonly git: Git) {}

  read(id: string): Promise<GitObject> {
    if (!this.session?.isOpen) this.session = new Session(this.git);
    return this.session.ask(objectId(id));
  }
}

class Session {
  isOpen = true;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly questions: Question[] = [];
  private readonly idle = setTimeout(() => this.endIfIdle(), IDLE_MS).unref();
  private chunks: Buffer[] = [];
  private missingBytes = 0;
  private complaint = '';

  constructor(private readonly git: Git) {
    this.child = git.spawn(ARGS);
    this.child.stdin.on('error', () => {});
    this.child.stdout.on('data', (chunk: Buffer) => this.take(chunk));
    this.child.stderr.on('data', (chunk: Buffer) => {
      this.complaint = chunk.toString().trim();
    });
    this.child.on('error', (error) => this.fail(error.message));
    this.child.on('close', (code, signal) => this.fail(this.complaint || `it ended (${signal ?? code})`));
  }

  ask(id: string): Promise<GitObject> {
    this.keepAlive(true);
    this.child.stdin.write(`${id}\n`);
    return new Promise((resolve, reject) => this.questions.push({ id, resolve, reject }));
  }

  /** Each answer is a line, `ID TYPE SIZE` or `ID missing`. After the first kind come the content and a newline. */
  private take(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.missingBytes -= chunk.length;
    if (this.missingBytes > 0) return;
    let rest = Buffer.concat(this.chunks);
    for (let start = rest.indexOf('\n') + 1; start > 0; start = rest.indexOf('\n') + 1) {
      const [, type = '', size] = rest.toString('latin1', 0, start - 1).split(' ');
      const end = size === undefined ? start : start + Number(size) + 1;
      this.missingBytes = end - rest.length;
      if (this.missingBytes > 0) break;
      const question = this.questions.shift();
      if (size === undefined)
        question?.reject(new GitError(ARGS, this.git.folder, `the object ${question.id} is ${type}`));
      else question?.resolve({ type, content: rest.subarray(start, end - 1) });
      rest = rest.subarray(end);
    }
    this.chunks = [rest];
    this.idle.refresh();
    this.keepAlive(this.questions.length > 0);
  }

  /** Only an open question keeps Node running. Git ends when Node does, since its input then closes. */
  private keepAlive(isWaiting: boolean): void {
    const { stdin, stdout, stderr } = this.child;
    for (const handle of [this.child, ...([stdin, stdout, stderr] as Socket[])]) handle[isWaiting ? 'ref' : 'unref']();
  }

  private endIfIdle(): void {
    if (this.questions.length > 0) return;
    this.isOpen = false;
    this.child.stdin.end();
  }

  private fail(cause: string): void {
    this.isOpen = false;
    clearTimeout(this.idle);
    for (const { reject } of this.questions.splice(0)) reject(new GitError(ARGS, this.git.folder, cause));
  }
}
