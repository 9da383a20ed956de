import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/cluster/*.test.ts'],
    globalSetup: 'test/support/test-tools.ts',
    testTimeout: 400_000,
    hookTimeout: 60_000,
  },
});
