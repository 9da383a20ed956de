import { createHash } from 'node:crypto';
import path from 'node:path';
import { MODES, type TreeEntry } from '@crewbus/git';
import type { CopiedFile } from './copied-files.ts';

/** Manifests, lockfiles and the settings of package managers, by ecosystem. `*` stands for any text. */
const MANIFESTS = {
  javascript: `package.json package-lock.json npm-shrinkwrap.json .npmrc yarn.lock .yarnrc* pnpm-*.yaml .pnpmfile.cjs
    bun.lock* bunfig.toml deno.json* deno.lock .nvmrc .node-version *.patch *.prisma`,
  python: `pyproject.toml setup.py setup.cfg *requirements*.txt *requirements*.in constraints*.txt Pipfile* poetry.lock
    uv.lock pdm.lock pylock*.toml pixi.* environment.y*ml .python-version`,
  rust: 'Cargo.toml Cargo.lock rust-toolchain*',
  go: 'go.mod go.sum go.work*',
  ruby: 'Gemfile* *.gemspec .ruby-version',
  php: 'composer.json composer.lock',
  jvm: 'pom.xml *.gradle *.gradle.kts gradle*.properties *.lockfile *.versions.toml *.sbt deps.edn project.clj',
  dotnet: '*.csproj *.fsproj *.sln *.props packages.lock.json packages.config global.json nuget.config',
  apple: 'Package.swift Package.resolved Podfile* Cartfile*',
  native: 'CMakeLists.txt conanfile.* vcpkg.json meson.build configure.ac build.zig.zon MODULE.bazel*',
  others: `mix.exs mix.lock rebar.* pubspec.* *.cabal cabal.project* stack.yaml* *.opam renv.lock flake.* .gitmodules
    .tool-versions *mise.toml Makefile justfile Taskfile.y*ml`,
};

const PATTERNS = Object.values(MANIFESTS)
  .flatMap((names) => names.split(/\s+/))
  .map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*'));
const MANIFEST = new RegExp(`(^|/)(${PATTERNS.join('|')}|requirements/[^/]*)$`, 'i');

/** Changes whenever setup might give another result. */
export function fingerprintOfSetup(commands: string[], entries: TreeEntry[], copies: CopiedFile[]): string {
  const script = commands.join('\n');
  const inputs = entries.filter(
    (entry) => entry.mode === MODES.gitlink || MANIFEST.test(entry.path) || isNamedIn(script, entry.path),
  );
  const copied = copies.map((file) => [file.path, file.stats.size, file.stats.mtimeMs]);
  return createHash('sha256')
    .update(JSON.stringify([commands, inputs, copied]))
    .digest('hex');
}

/** By its last name alone, since a command may change folder first. */
function isNamedIn(script: string, file: string): boolean {
  const name = path.posix.basename(file);
  const isPartOfName = (character = ''): boolean => /[\w.-]/.test(character);
  for (let at = script.indexOf(name); at !== -1; at = script.indexOf(name, at + 1)) {
    if (!isPartOfName(script[at - 1]) && !isPartOfName(script[at + name.length])) return true;
  }
  return false;
}
