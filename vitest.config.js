import { defineConfig } from 'vitest/config';

export const markdownAsText = {
  name: 'markdown-as-text',
  transform: (text, file) => (file.endsWith('.md') ? `export default ${JSON.stringify(text)};` : undefined),
};

const ALL = ['{packages,services}/*/test/**/*.test.ts', 'test/**/*.test.ts'];
const WITH_OWN_COMMAND = ['test/{clis,browser,forges,cluster,package,compose}/**', '**/node_modules/**'];
/** These replace a module, so each needs the others loaded anew. For all files, that would take a third of the time. */
const ISOLATED = ['**/sandbox/network.test.ts', '**/with-port.test.ts', '**/check-concerns.test.ts'];

const project = (test) => ({
  plugins: [markdownAsText],
  test: { testTimeout: 90_000, hookTimeout: 90_000, maxWorkers: 3, ...test },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/test-tools.ts',
    maxWorkers: 3,
    projects: [
      project({
        name: 'shared',
        include: ALL,
        exclude: [...WITH_OWN_COMMAND, ...ISOLATED],
        isolate: false,
        unstubEnvs: true,
        restoreMocks: true,
      }),
      project({ name: 'isolated', include: ISOLATED, exclude: WITH_OWN_COMMAND }),
    ],
  },
});
