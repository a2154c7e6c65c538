import { defineConfig } from "@playwright/test";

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
      executablePath: "/usr/bin/chromium-headless-shell",
    },
    viewport: { width: 1280, height: 900 },
    // Far from the servers' zones, so that any shift shows.
    timezoneId: "America/Los_Angeles",
    screenshot: "only-on-failure",
  },
});
