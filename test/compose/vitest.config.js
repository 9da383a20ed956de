import { defineConfig } from 'vitest/config';
import { markdownAsText } from '../../vitest.config.js';

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ['test/compose/*.test.ts'],
    globalSetup: 'test/support/test-tools.ts',
    reporters: 'verbose',
    // Each test goes on from where the one before it left the deployment.
    bail: 1,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
