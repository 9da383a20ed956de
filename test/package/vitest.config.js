import { defineConfig } from 'vitest/config';
import { markdownAsText } from '../../vitest.config.js';

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ['test/package/*.test.ts'],
    globalSetup: 'test/support/test-tools.ts',
    testTimeout: 300_000,
    hookTimeout: 120_000,
  },
});
