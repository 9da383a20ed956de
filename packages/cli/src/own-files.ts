import { fileURLToPath } from 'node:url';

// This code runs as a bundle in dist/, so the paths are relative to that.

export const CREWBUS_PROGRAM = fileURLToPath(new URL('../bin/crewbus.js', import.meta.url));
export const DEMO_FOLDER = fileURLToPath(new URL('../examples/demo', import.meta.url));
