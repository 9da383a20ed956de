import { defineConfig } from 'vitest/config';

export const markdownAsText = {
  name: 'markdown-as-text',
  transform: (text, file) => (file.endsWith('.md') ? `export default ${JSON.stringify(text)};` : undefined),
};

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ['{packages,services}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: ['test/{clis,browser,forges}/**', 'test/cluster/**', 'test/{package,compose}/**', '**/node_modules/**'],
    globalSetup: 'test/support/test-tools.ts',
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 3,
    // Loading the packages anew for each file would take a third of the suite's time.
    isolate: false,
  },
});
