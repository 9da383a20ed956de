import path from 'node:path';
import { writeFileWhole } from '@crewbus/artifacts';
import type { Opening } from './dialogue.ts';

interface PlannerSetting {
  readonly folder: string;
  readonly token: string;
  readonly opening: Opening | undefined;
  /** Where the last planner listened. The next keeps the port, so that links and clients outlast a restart. */
  readonly lastUrl: string | undefined;
}

/** All are set, so that none is taken over from the shell of whoever started the services. */
export function plannerVariables({ folder, token, opening, lastUrl }: PlannerSetting): NodeJS.ProcessEnv {
  const intakeFile = path.join(folder, 'intake.json');
  if (opening) writeFileWhole(intakeFile, JSON.stringify(opening.intake));
  return {
    CREWBUS_TOKEN: token,
    CREWBUS_HTTP_HOST: opening?.host ?? '',
    CREWBUS_HTTP_PORT: String(opening?.port || (lastUrl ? new URL(lastUrl).port : '')),
    CREWBUS_HTTP_ALLOW_HOSTS: opening?.allowHosts.join(',') ?? '',
    CREWBUS_INTAKE_FILE: opening ? intakeFile : '',
  };
}
