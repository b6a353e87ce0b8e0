import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { launchOptions, ONE_BROWSER_TAG } from "../support/browsers.ts";
import { root } from "../support/data.ts";

export default defineConfig({
  testDir: join(root, "tests"),
  testMatch: "*.spec.ts",
  outputDir: join(root, "build/playwright", String(process.env.KAKUDAI_TEST_RUN ?? "last")),
  timeout: 180_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  // Most tests keep one core busy.
  workers: 2,
  // Test by test, so that a long file at the end leaves no core idle.
  fullyParallel: true,
  reporter: "list",
  webServer: {
    command: "python3 serve.py --port 0",
    cwd: root,
    // Playwright puts the named group into the environment, where the workers read it.
    wait: { stdout: /(?<kakudai_test_url>http:\/\/127\.0\.0\.1:\d+\/)/ },
    stderr: "ignore",
  },
  use: { baseURL: process.env.KAKUDAI_TEST_URL, locale: "en-US", screenshot: "only-on-failure" },
  projects: (["chromium", "firefox"] as const).map((name) => {
    const options = launchOptions(name);
    return {
      name,
      use: { browserName: name, channel: options.channel, launchOptions: options },
      grepInvert: name === "firefox" ? RegExp(ONE_BROWSER_TAG) : undefined,
    };
  }),
});
