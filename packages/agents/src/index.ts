export { cliVersion, installHint, loginHint, meteredKeyWarning } from './environment/cli-advice.ts';
export { installedClis } from './environment/installed-clis.ts';
export { type JobEnvironment, jobEnvironment } from './environment/job-environment.ts';
export { withPort } from './environment/with-port.ts';
export { type Masker, Secrets } from './output/secrets.ts';
export { Transcript } from './output/transcript.ts';
export { type OutputStream, type ProcessEnd, superviseProcess } from './process/supervise-process.ts';
export type { AgentEnd, AgentJob, AgentRun } from './run/agent-job.ts';
export { runAgent } from './run/run-agent.ts';
