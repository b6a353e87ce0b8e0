import {
  type Browser,
  test as base,
  chromium,
  firefox,
  type LaunchOptions,
  type Page,
} from "@playwright/test";
import { findOnPath } from "../../wasm/toolchain/system.mjs";

export type BrowserName = "chromium" | "firefox";

const PROGRAMS = {
  chromium: ["chromium", "chromium-browser", "google-chrome"],
  firefox: ["firefox-esr", "firefox"],
};

/** The browser that KAKUDAI_CHROMIUM or KAKUDAI_FIREFOX names, else the one on PATH. */
export const findBrowser = (name: BrowserName) =>
  process.env[`KAKUDAI_${name.toUpperCase()}`] || findOnPath(...PROGRAMS[name]);

/** Launches the stock browser where there is one, else Playwright's own build. */
export function launchOptions(name: BrowserName): LaunchOptions {
  const executablePath = findBrowser(name);
  if (name === "chromium") return { executablePath, args: ["--disable-quic"] };
  return executablePath
    ? { executablePath, channel: "moz-firefox", args: ["--remote-allow-system-access"] }
    : {};
}

/** Playwright has no public way to send a WebDriver BiDi command. */
interface BrowserInternals {
  _connection: {
    toImpl(browser: Browser): {
      _browserSession: {
        send(method: string, parameters: object): Promise<{ contexts: { context: string }[] }>;
      };
    };
  };
}

/**
 * Stock Firefox's driver watches for new workers, and while it does, about one in ten workers that another
 * worker starts never comes up. Playwright needs none of that, so a script in Firefox's own window turns it off.
 */
async function stopWatchingWorkers(browser: Browser): Promise<void> {
  if (browser.browserType().name() !== "firefox" || !findBrowser("firefox")) return;
  const session = (browser as unknown as BrowserInternals)._connection.toImpl(browser)._browserSession;
  const { contexts } = await session.send("browsingContext.getTree", { "moz:scope": "chrome" });
  const actor = "chrome://remote/content/shared/js-process-actors/WebDriverWorkerListenerActor.sys.mjs";
  await session.send("script.evaluate", {
    expression: `ChromeUtils.importESModule("${actor}").unregisterWebDriverWorkerListenerActor()`,
    target: { context: contexts[0]?.context },
    awaitPromise: false,
  });
}

/** What every browser test builds on. */
export const test = base.extend({
  browser: [
    async ({ browser }, use) => {
      await stopWatchingWorkers(browser);
      await use(browser);
    },
    { scope: "worker" },
  ],
});

export const ONE_BROWSER_TAG = "@one-browser";

/**
 * Marks a test in which no browser's behaviour plays a part, so that only Chromium runs it. It is left out of Firefox's
 * list and not skipped there, so a skip still means that something is missing.
 */
export const inOneBrowser = (reason: string) => ({
  tag: ONE_BROWSER_TAG,
  annotation: { type: "one browser", description: reason },
});

/** For tests that Playwright's own runner does not run. */
export async function withPage(
  name: BrowserName,
  use: (page: Page) => Promise<void>,
  patience = 180_000,
): Promise<void> {
  const browser = await { chromium, firefox }[name].launch(launchOptions(name));
  // evaluate() has no time limit of its own. Closing the browser makes a hung call fail where it stands.
  const watchdog = setTimeout(() => browser.close(), patience);
  try {
    await stopWatchingWorkers(browser);
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    await use(page);
  } finally {
    clearTimeout(watchdog);
    await browser.close();
  }
}
