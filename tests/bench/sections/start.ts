// A newcomer's first `npm start`: a clone of HEAD, with no toolchain, npm package or model at hand.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { png, User } from "../../browser/page-user.ts";
import { withPage } from "../../support/browsers.ts";
import { root } from "../../support/data.ts";
import { scratchFolder } from "../../support/scratch.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";

export const start: Section = async () => {
  const clone = scratchFolder();
  execFileSync("git", ["clone", "--quiet", root, clone]);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(KAKUDAI|TSX)_|^npm_(?!config_registry)/.test(name),
  );
  const caches = {
    XDG_CACHE_HOME: scratchFolder(),
    CONDA_PKGS_DIRS: scratchFolder(),
    npm_config_cache: scratchFolder(),
  };

  const began = performance.now();
  const rows: Row[] = [];
  const reached = (point: string) =>
    rows.push({ point, seconds: Math.round((performance.now() - began) / 1000) });
  const npm = spawn("npm", ["start", "--", "--port", "0"], {
    cwd: clone,
    env: { ...Object.fromEntries(inherited), ...caches },
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  const ended = once(npm, "exit");
  try {
    for await (const line of createInterface(npm.stdout)) {
      if (line.startsWith("The build stopped")) break;
      if (line === "The build is complete.") {
        reached("everything is built");
        return [{ title: "The first npm start", rows }];
      }
      const url = line.match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0];
      if (!url) continue;
      reached("the page is served");
      await withPage("chromium", async (page) => {
        const user = new User(page);
        await page.goto(url);
        await user.choose(await png("a.png"));
        await user.button("Upscale").click();
        await user.link().waitFor();
      });
      reached("Chromium has started and upscaled a picture");
    }
    throw new Error("npm start did not finish its build");
  } finally {
    if (npm.exitCode === null) process.kill(-npm.pid!, "SIGINT");
    await ended;
  }
};
