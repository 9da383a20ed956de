import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { writeFileWhole } from '@crewbus/artifacts';

/** Older news would only mislead whoever it wakes. */
const KEEP_MS = 24 * 3600 * 1000;

/** The bodies of the webhook's open calls, a file each, so that the next planner makes those that this one could not. */
export class WebhookOutbox {
  private readonly folder: string;

  constructor(stateFolder: string) {
    this.folder = path.join(stateFolder, 'webhooks');
  }

  put(id: string, body: string): void {
    writeFileWhole(this.fileOf(id), body);
  }

  remove(id: string): void {
    rmSync(this.fileOf(id), { force: true });
  }

  leftOver(): { id: string; body: string }[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    const ids = names.filter((name) => name.endsWith('.json')).map((name) => path.basename(name, '.json'));
    return ids.flatMap((id) => {
      const file = this.fileOf(id);
      if (Date.now() - statSync(file).mtimeMs < KEEP_MS) return [{ id, body: readFileSync(file, 'utf8') }];
      this.remove(id);
      return [];
    });
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
