import { finalReport, runFolderOf, writeRunFiles } from '@crewbus/reports';
import { summaryOf } from '@crewbus/run-state';
import type { Command } from 'commander';
import { addCommand, type CommonOptions } from '../options.ts';
import { openRun } from '../read-run.ts';
import { print, printJson, say } from '../terminal/print.ts';

export function addReport(program: Command): void {
  addCommand(program, {
    usage: 'report',
    summary: "Print a run's report in Markdown, and write its briefs, results and check output as files",
    examples: ['crewbus report'],
    takes: ['run', 'json'],
  }).action(async (options: CommonOptions) => {
    const { folder, log, state } = await openRun(options);
    const files = runFolderOf(folder, state.id);
    const markdown = finalReport(state, '');
    if (options.json) printJson({ ...summaryOf(state), markdown, folder: files });
    else print(markdown);
    await writeRunFiles(folder, state, log.artifacts);
    if (!options.json) say(`\nThe files that it links to are in ${files}`);
  });
}
