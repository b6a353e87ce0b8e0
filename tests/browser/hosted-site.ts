// Copies of the built site, and checks of the page that they serve.
import { chmodSync, cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { distFolder } from "../support/data.ts";
import { decode, pattern, psnr, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import type { Server } from "../support/server.ts";
import { test as base, png, User } from "./page-user.ts";

export const SUB_PATH = "tools/upscale/";

/** `keep` stops a server when the test ends. */
export const test = base.extend<{ keep: <T extends Server>(server: Promise<T>) => Promise<T> }>({
  serviceWorkers: "allow",
  keep: async ({ browserName: _ }, use) => {
    const servers: Server[] = [];
    await use(async (starting) => {
      servers.push(await starting);
      return starting;
    });
    for (const server of servers) await server.stop();
  },
});

/** A host's top folder, and the site under a sub-path of it. */
export function deploy(): { top: string; site: string } {
  const top = scratchFolder();
  const site = join(top, SUB_PATH);
  cpSync(distFolder, site, { recursive: true, filter: (path) => path !== join(distFolder, "models") });
  // Apache does not serve as root.
  for (const folder of [top, dirname(top)]) chmodSync(folder, 0o755);
  return { top, site };
}

/** A row of the details panel, which is filled in once the upscaler has started. */
export const detail = (page: Page, name: string) => new User(page).fact(name);

export async function expectThreads(page: Page): Promise<void> {
  await expect(detail(page, "Build")).toHaveText("Threads, relaxed SIMD");
  await expect(detail(page, "Cross-origin isolation")).toHaveText("On");
  await expect(detail(page, "Threads")).toHaveText(/^([2-9]|\d\d)$/);
}

/** Runs a job on the page, and checks that the download is the picture at twice its size. */
export async function expectUpscales(page: Page): Promise<void> {
  const [user, source] = [new User(page), pattern(32, 24)];
  await user.choose(await png("a.png", source));
  const enlarged = await decode(await toSharp(source).resize(64, 48).png().toBuffer());
  expect(psnr(await user.result(), enlarged)).toBeGreaterThan(15);
}

export async function readyForOffline(page: Page): Promise<void> {
  await expectThreads(page);
  const needed = ["core-relaxed.js", "core-relaxed.wasm", "lite/scale2x.onnx"].map((name) => `lib/${name}`);
  const allKept = async (paths: string[]) =>
    (await Promise.all(paths.map((path) => caches.match(path)))).every(Boolean);
  await expect.poll(() => page.evaluate(allKept, needed)).toBe(true);
}
