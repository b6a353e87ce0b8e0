// Another commit's library against this tree's, so that a slowdown can be bisected.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { cached } from "../../../wasm/toolchain/system.mjs";
import { root } from "../../support/data.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { fullHd, painting } from "../pictures.ts";
import { openUpscaler, type RemoteUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** With the one core that the browsers load. */
async function buildCommit(commit: string): Promise<string> {
  const hash = execFileSync("git", ["rev-parse", "--verify", `${commit}^{commit}`], {
    cwd: root,
    encoding: "utf8",
  }).trim();
  return cached(`library-${hash}`, (library) => {
    const folder = scratchFolder();
    execFileSync("git", ["clone", "--quiet", "--shared", "--no-checkout", root, folder]);
    execFileSync("git", ["checkout", "--quiet", "--detach", hash], { cwd: folder });
    const env = { ...process.env, TSX_TSCONFIG_PATH: undefined };
    execFileSync("npm", ["run", "--silent", "build", "--", "relaxed"], {
      cwd: folder,
      env,
      stdio: "inherit",
    });
    cpSync(join(folder, "dist/lib"), library, { recursive: true });
  });
}

export const against =
  (commit: string): Section =>
  async ({ site, browsers, rounds }) => {
    cpSync(await buildCommit(commit), join(site.folder, "other"), { recursive: true });
    const url = await site.add("painting.png", painting());
    const large = await site.add("large.png", await fullHd());
    const rows: Row[] = [];
    const outside: Row[] = [];
    for (const browser of browsers) {
      await site.visit(browser, async (page) => {
        const ours = await openUpscaler(page);
        const theirs = await openUpscaler(page, {}, "/other/kakudai.js");
        for (const { name: model, installed } of await ours.models()) {
          if (!installed || !["lite", "upconv7-art", "cunet"].includes(model)) continue;
          for (const upscaler of [ours, theirs]) await upscaler.time(url, { model });
          const { now, other } = await inTurns(rounds, {
            now: () => ours.time(url, { model }),
            other: () => theirs.time(url, { model }),
          });
          rows.push({
            browser,
            model,
            "this ms": median(now),
            "that ms": median(other),
            "this ÷ that": ratio(now, other),
          });
        }
        const timeOutside = (upscaler: RemoteUpscaler) => async () => {
          const { total, infer } = await upscaler.upscale(large, { model: "lite", noise: 1 });
          return total - infer;
        };
        const { now, other } = await inTurns(rounds, { now: timeOutside(ours), other: timeOutside(theirs) });
        outside.push({
          browser,
          "this ms": median(now),
          "that ms": median(other),
          "this ÷ that": ratio(now, other),
        });
      });
    }
    return [
      { title: `This tree against ${commit}: the 640×480 painting at 2×`, rows },
      { title: "The time outside the network: 1920×1080 to PNG at 2×", rows: outside },
    ];
  };
