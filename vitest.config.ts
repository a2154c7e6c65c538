import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Generous, because a sanitized build on a busy machine is slow and no test asserts on time.
const patience = {
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    // The tests mostly wait for other processes.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    projects: [
      { test: { name: "e2e", include: ["tests/e2e/**/*.test.ts"], ...patience } },
      { test: { name: "page", include: ["tests/page/**/*.test.{ts,tsx}"] } },
      { test: { name: "scripts", include: ["tests/scripts/**/*.test.ts"], ...patience } },
    ],
  },
});
