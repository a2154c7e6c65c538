import { defineConfig } from "@playwright/test";
import { execFileSync } from "node:child_process";

export default defineConfig({
  outputDir: "../../build/browser-tests",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, because a busy machine is slow and no test asserts on time.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: {
      executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    },
    viewport: { width: 1280, height: 900 },
    // Far from the servers' zones, so that any shift shows.
    timezoneId: "America/Los_Angeles",
    screenshot: "only-on-failure",
  },
});
