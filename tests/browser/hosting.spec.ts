import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { inOneBrowser } from "../support/browsers.ts";
import { runCommand } from "../support/command.ts";
import { testModel } from "../support/data.ts";
import { startServer } from "../support/server.ts";
import { siteHeaders, siteHeadersOf } from "../support/site-headers.ts";
import { findProgram, startWebServer, webServers } from "../support/web-servers.ts";
import { deploy, detail, expectThreads, expectUpscales, SUB_PATH, test } from "./hosted-site.ts";

/** Without a service worker, only the host can isolate the page. */
function deployWithoutWorker() {
  const folders = deploy();
  writeFileSync(join(folders.site, "service-worker.js"), "throw new Error('cannot be installed');");
  return folders;
}

const ofTheServer = inOneBrowser(
  "the headers must equal serve.py's, under which the page runs in both browsers",
);

for (const [name, server] of Object.entries(webServers)) {
  test(
    `${name} with its snippet sends the headers, and the page runs threads`,
    ofTheServer,
    async ({ page, keep }) => {
      test.skip(!findProgram(server), `needs Debian's ${server.program}`);
      const url = (await keep(startWebServer(server, deployWithoutWorker().top))).url + SUB_PATH;
      for (const path of ["", "lib/worker.js", "lib/core-relaxed.wasm", "absent"]) {
        const { headers } = await fetch(url + path, { method: "HEAD" });
        expect(siteHeadersOf(Object.fromEntries(headers)), path).toEqual(siteHeaders);
      }
      await page.goto(url);
      await expectThreads(page);
      await expectUpscales(page);
    },
  );
}

test("credentialless isolates the page", async ({ page, keep }) => {
  const { url } = await keep(startServer(["--coep", "credentialless", deployWithoutWorker().site]));
  await page.goto(url);
  await expectThreads(page);
  await expectUpscales(page);
});

test("with neither headers nor a service worker, the page runs on one thread and says why", async ({
  page,
  keep,
}) => {
  const { url } = await keep(startServer(["--no-isolation", deployWithoutWorker().site]));
  await page.goto(url);
  await expect(detail(page, "Build")).toHaveText("One thread, SIMD");
  await expect(page.getByText(/without cross-origin isolation.*To fix it/)).toBeVisible();
  await expectUpscales(page);
});

test("a static host under a sub-path serves the models that were copied into the site", async ({
  page,
  keep,
}) => {
  const cunet = testModel("waifu2x/models-cunet");
  test.skip(!!cunet.skip, `${cunet.skip}`);
  const { top, site } = deploy();
  expect((await runCommand(["models", "copy", "cunet", "--to", site], { env: process.env })).status).toBe(0);
  await page.goto((await keep(startServer([top], { KAKUDAI_MODELS: join(top, "none") }))).url + SUB_PATH);
  await expectUpscales(page);
  await expect(detail(page, "Model")).toHaveText("cunet");
});
