import { constants, copyFileSync } from 'node:fs';
import path from 'node:path';
import { writeFileWhole } from '@crewbus/artifacts';
import { type Checkout, type Layout, readState } from '@crewbus/git';
import { matcherOf, type Preparation } from '@crewbus/protocol';
import { findCopiedFiles } from './copied-files.ts';

interface Furnishings {
  copies: string[];
  /** What setup made. */
  outputs: string[];
  /** Of the inputs from which setup made them, or null if it didn't succeed. */
  fingerprint: string | null;
}

const NO_SETUP = { outputs: [], fingerprint: null };

/** A checkout with the files that git doesn't bring: copies from the user's checkout, and what setup made. */
export class FurnishedCheckout {
  private readonly stateFile: string;
  private state: Furnishings;

  constructor(
    home: string,
    private readonly checkout: Checkout,
  ) {
    this.stateFile = path.join(home, 'furnishings.json');
    this.state = readState<Furnishings>(this.stateFile) ?? { copies: [], ...NO_SETUP };
  }

  /** The paths that are never part of a change. */
  get foreign(): string[] {
    return [...this.state.copies, ...this.state.outputs];
  }

  /** The layout's exact files, fresh copies, and setup's outputs. */
  async lay(layout: Layout, preparation: Pick<Preparation, 'copy'>, unused: boolean): Promise<void> {
    const { keptForeign } = await this.checkout.reset(layout, this.state.outputs, { unused });
    const isTracked = await this.checkout.trackedMatcher();
    const isHidden = matcherOf(layout.hidden);
    const copies = findCopiedFiles(this.checkout.repository.source.copyFrom, preparation.copy).filter(
      (file) => !isTracked(file.path) && !isHidden(file.path),
    );
    // On record before they are on disk, so that no crash leaves one to be collected.
    this.save({ copies: copies.map((file) => file.path), ...(!keptForeign && NO_SETUP) });
    for (const file of copies) {
      copyFileSync(file.source, this.checkout.folder.makeRoomFor(file.path), constants.COPYFILE_FICLONE);
    }
  }

  isSetUpFor(fingerprint: string): boolean {
    const isThere = (output: string): boolean => this.checkout.folder.stat(output.replace(/\/$/, '')) !== undefined;
    return this.state.fingerprint === fingerprint && this.state.outputs.every(isThere);
  }

  /** Its outputs go at the next `lay`. */
  forgetSetup(): void {
    this.save(NO_SETUP);
  }

  /** Takes all that is untracked for setup's outputs. */
  async recordSetup(fingerprint: string): Promise<void> {
    this.save({ fingerprint, outputs: await this.checkout.untracked(this.state.copies) });
  }

  removeCopies(): void {
    for (const file of this.state.copies) this.checkout.folder.remove(file);
  }

  private save(change: Partial<Furnishings>): void {
    const state = { ...this.state, ...change };
    const text = JSON.stringify(state);
    if (text !== JSON.stringify(this.state)) writeFileWhole(this.stateFile, text);
    this.state = state;
  }
}
