import { LIMITS } from '@crewbus/protocol';
import type { Adapter, Fault, Sign } from '../adapters/adapter.ts';
import { TextTail } from '../output/text-tail.ts';
import type { ProcessEnd } from '../process/supervise-process.ts';
import type { AgentJob, ProgramRun } from './agent-job.ts';
import { classifyFault, statedWaitSeconds } from './classify-fault.ts';
import { describeSign } from './describe-sign.ts';
import { endOfProcess } from './end-of-process.ts';
import { UsageMeter } from './usage-meter.ts';

/** One refusal proves little: a CLI renews its token after a 401, and a 429 may pass in a second. */
const MAX_REFUSALS = 2;
/** A longer wait is better spent with the slot free. */
const MAX_WAIT_SECONDS = 10;

type Traits = Pick<Adapter, 'cumulative' | 'loginHint'>;

/** Follows the signs of one run of an agent, writes them to its transcript, and says how it ended. */
export class Session {
  readonly #job: AgentJob;
  readonly #loginHint: string;
  readonly #meter: UsageMeter;
  readonly #stop: () => void;
  #conversationId: string | undefined;
  #answer = new TextTail(LIMITS.fileBytes);
  #isMidMessage = false;
  #hasWorked = false;
  #refusals = 0;
  #resetsInSeconds: number | null = null;
  #state: { kind: 'running' | 'finished' } | { kind: 'failed' | 'given_up'; fault: Fault } = { kind: 'running' };

  /** `stop` is called when the agent would only go on retrying. */
  constructor(job: AgentJob, traits: Traits, stop: () => void) {
    this.#job = job;
    this.#loginHint = traits.loginHint;
    this.#meter = new UsageMeter(traits.cumulative, job.agent.model, job.conversation);
    this.#stop = stop;
  }

  note(sign: Sign): void {
    this.#meter.note(sign);
    const description = describeSign(sign);
    if (description !== '') {
      const endsMessage = this.#isMidMessage && sign.kind !== 'fragment';
      this.#job.transcript.write('stdout', endsMessage ? `\n${description}` : description);
    }
    if (this.#state.kind !== 'given_up') this.#follow(sign);
    if (description !== '') this.#isMidMessage = sign.kind === 'fragment';
  }

  /** `lastWords` is the end of what the program printed outside its stream. */
  conclude(end: ProcessEnd, lastWords: string): ProgramRun {
    const id = this.#hasWorked ? (this.#conversationId ?? this.#job.conversation?.id) : this.#job.conversation?.id;
    const outcome = this.#outcome(end, lastWords);
    const isResumable = id !== undefined && outcome.kind !== 'not_resumable';
    return {
      usage: this.#meter.ofRun(),
      conversation: isResumable ? { id, totals: this.#meter.ofConversation() } : null,
      end: outcome,
    };
  }

  #follow(sign: Sign): void {
    switch (sign.kind) {
      case 'started':
        this.#conversationId ??= sign.conversationId;
        break;
      case 'message':
      case 'fragment':
      case 'tool_call':
        if (sign.kind !== 'fragment' || !this.#isMidMessage) this.#answer = new TextTail(LIMITS.fileBytes);
        if (sign.kind !== 'tool_call') this.#answer.push(sign.text);
        this.#hasWorked = true;
        this.#refusals = 0;
        break;
      case 'limit':
        this.#resetsInSeconds = sign.resetsInSeconds;
        break;
      case 'retrying':
        this.#followRetry(sign);
        break;
      case 'failed':
        this.#state = { kind: 'failed', fault: sign };
        break;
      case 'finished':
        this.#state = { kind: 'finished' };
        if (!sign.text) break;
        this.#answer = new TextTail(LIMITS.fileBytes);
        this.#answer.push(sign.text);
    }
  }

  #followRetry(fault: Fault): void {
    if (classifyFault(fault) === 'other') return;
    if (++this.#refusals < MAX_REFUSALS && (statedWaitSeconds(fault) ?? 0) <= MAX_WAIT_SECONDS) return;
    this.#state = { kind: 'given_up', fault };
    this.#stop();
  }

  #outcome(end: ProcessEnd, lastWords: string): ProgramRun['end'] {
    const state = this.#state;
    const text = this.#answer.last();
    const plain = endOfProcess(end, this.#job.agent.name, text);
    if (state.kind === 'given_up' && !this.#job.signal.aborted) return this.#failure(state.fault, 'gave up');
    if (plain.kind !== 'finished' && plain.kind !== 'failed') return plain;
    if (state.kind === 'failed') return this.#failure(state.fault, `agent "${this.#job.agent.name}" failed`);
    if (state.kind === 'finished') return plain;
    const summary = plain.kind === 'failed' ? plain.reason : `agent "${this.#job.agent.name}" ended without an answer`;
    return this.#failure({ message: lastWords }, summary);
  }

  #failure(fault: Fault, summary: string): ProgramRun['end'] {
    const kind = classifyFault(fault);
    if (kind === 'rate_limit') {
      const seconds = this.#resetsInSeconds ?? statedWaitSeconds(fault);
      // A CLI's first pauses between retries say nothing about when the limit lifts.
      const isStated = seconds !== null && (seconds > MAX_WAIT_SECONDS || this.#state.kind !== 'given_up');
      return { kind: 'rate_limited', retryAfterSeconds: isStated ? Math.max(1, Math.ceil(seconds)) : null };
    }
    const detail = fault.message.trim() === '' ? '' : `: ${fault.message}`;
    if (kind === 'login') {
      return {
        kind: 'auth_failed',
        reason: `agent "${this.#job.agent.name}" isn't logged in (${this.#loginHint})${detail}`,
      };
    }
    if (this.#job.conversation && !this.#hasWorked) return { kind: 'not_resumable' };
    return { kind: 'failed', reason: summary + detail, text: '' };
  }
}
