#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runBundle } from './code-cache.js';

// Each service is a program of its own, so that it loads nothing of the others.
const PROGRAMS = ['planner', 'runner', 'merger', 'checker', 'supervisor'];

const bundle = new URL(`../dist/${PROGRAMS.find((name) => name === process.argv[2]) ?? 'cli'}.js`, import.meta.url);
if (!existsSync(bundle)) {
  console.error('crewbus: it is not built yet; run "npm run setup" in its folder');
  process.exit(1);
}
// These two mostly wait for other programs, and optimising their code costs more than it ever saves.
runBundle(fileURLToPath(bundle), { optimises: !['runner', 'merger'].includes(process.argv[2]) });
