import { defineConfig } from 'vitest/config';
import { markdownAsText } from '../../vitest.config.js';

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ['test/browser/*.test.ts'],
    globalSetup: 'test/support/test-tools.ts',
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});
