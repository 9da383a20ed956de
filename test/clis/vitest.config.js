import { defineConfig } from 'vitest/config';
import { markdownAsText } from '../../vitest.config.js';

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ['test/clis/*.test.ts'],
    globalSetup: 'test/support/test-tools.ts',
    testTimeout: 180_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});
