// Imports run from the services and the CLI down to packages, and from packages down to protocol.
import { readdirSync, readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import path from 'node:path';

/** They also run in a browser, and in the simulation. */
const WITHOUT_IO = ['packages/protocol', 'packages/run-state', 'packages/metrics'];

const workspaces = ['packages', 'services'].flatMap((parent) =>
  readdirSync(parent).map((name) => {
    const folder = `${parent}/${name}`;
    const manifest = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    return { folder, name: manifest.name, dependencies: Object.keys(manifest.dependencies ?? {}) };
  }),
);
const named = (name) => workspaces.find((workspace) => workspace.name === name);

function faultOfImport(workspace, file, specifier) {
  if (specifier.startsWith('.')) {
    const target = path.join(path.dirname(file), specifier);
    return target.startsWith(`${workspace.folder}/`) || target === 'package.json' ? null : 'leaves its package';
  }
  if (specifier.startsWith('node:') || builtinModules.includes(specifier)) {
    return WITHOUT_IO.includes(workspace.folder) ? 'is for I/O, which this package must not do' : null;
  }
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const target = named(name)?.folder;
  if (target?.startsWith('services/') || target === 'packages/cli') return 'is a program, which nothing may import';
  if (target && WITHOUT_IO.includes(workspace.folder) && !WITHOUT_IO.includes(target)) return 'does I/O';
  return workspace.dependencies.includes(name) ? null : `is not a dependency in ${workspace.folder}/package.json`;
}

function faultsOfSource(workspace) {
  const files = readdirSync(`${workspace.folder}/src`, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  return files.flatMap((name) => {
    const file = `${workspace.folder}/src/${name}`;
    const imports = readFileSync(file, 'utf8').matchAll(
      /(?:^(?:import|export|\}).* from |^import |\bimport\()'([^']+)'/gm,
    );
    return [...imports].flatMap(([, specifier]) => {
      const fault = faultOfImport(workspace, file, specifier);
      return fault ? [`${file}: "${specifier}" ${fault}`] : [];
    });
  });
}

function cyclesFrom(workspace, trail = []) {
  if (trail.includes(workspace.name))
    return [`packages depend on each other: ${[...trail, workspace.name].join(' → ')}`];
  const below = workspace.dependencies.map(named).filter(Boolean);
  return below.flatMap((next) => cyclesFrom(next, [...trail, workspace.name]));
}

const faults = workspaces.flatMap((workspace) => [...faultsOfSource(workspace), ...cyclesFrom(workspace).slice(0, 1)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
