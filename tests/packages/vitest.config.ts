import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/packages/*.test.ts"],
    testTimeout: 600_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
