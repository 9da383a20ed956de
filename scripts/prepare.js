// npm runs this after an install in the checkout, before it packs, and in the clone that it makes of a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// In a global install of a git URL, npm links its temporary clone over the folder that it is installing into.
const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global: global, npm_config_install_links: copies } = process.env;
if (isInClone && global === 'true' && copies !== 'true') {
  console.error('crewbus: npm installs a git URL globally only with --install-links; add that option');
  process.exit(1);
}

if (existsSync('node_modules/esbuild')) {
  await import('./build.js');
  await import('./write-licenses.js');
} else {
  // This install runs `prepare` again. It overrides what the command that started us may have been given.
  const args = ['ci', '--include=dev', '--global=false', '--dry-run=false', '--prefix=.'];
  process.exit(spawnSync('npm', args, { stdio: ['ignore', 2, 2] }).status ?? 1);
}
