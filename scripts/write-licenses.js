// The bundles hold other people's libraries, whose licenses ask that their text goes along.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const notices = Object.entries(packages)
  .filter(([folder, { dev, link }]) => folder.includes('node_modules/') && !dev && !link && existsSync(folder))
  .map(([folder, { version, license = 'see below' }]) => {
    const files = readdirSync(folder, { withFileTypes: true });
    const texts = files
      .filter((file) => file.isFile() && /^(licen[cs]e|notice|copying)/i.test(file.name))
      .map(({ name }) => readFileSync(`${folder}/${name}`, 'utf8').trim());
    return [`== ${folder.split('node_modules/').at(-1)} ${version} (${license})`, ...texts].join('\n\n');
  });
writeFileSync('dist/third-party-licenses.txt', `${notices.join('\n\n')}\n`);
