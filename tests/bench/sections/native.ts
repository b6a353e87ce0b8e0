// The headline job in the browsers, against the same on this Node and on native ncnn.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createUpscaler } from "kakudai";
import { pythonEnvironment } from "../../../wasm/toolchain/python.mjs";
import { testModel } from "../../support/data.ts";
import { Skip } from "../need.ts";
import { benchPicture, cunetJob, painting } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

const PICTURE = "painting-640x480";

export const ncnn: Section = async ({ site, browsers, rounds }) => {
  const job = cunetJob();
  const prefix = await pythonEnvironment("ncnn-1", [
    "--no-deps",
    "ncnn==1.0.20261020",
    "numpy",
    "pillow",
  ]).catch(() => {
    throw new Skip("needs PyPI's ncnn");
  });
  const network = testModel("waifu2x/models-cunet/noise1_scale2.0x_model").path;
  const script = join(import.meta.dirname, "../ncnn_job.py");
  const python = spawn(join(prefix, "bin/python"), [script, network, benchPicture(PICTURE), "2"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
  const native = async () => {
    python.stdin.write("\n");
    const [total, infer] = (await answers.next()).value.split(" ").map(Number);
    return { total, infer, prepare: 0 };
  };
  const url = await site.add("painting.png", painting());
  const rows: Row[] = [];
  try {
    for (const browser of browsers) {
      const runs = await site.visit(browser, async (page) => {
        const upscaler = await openUpscaler(page, { threads: 2 });
        const contenders = { ours: () => upscaler.upscale(url, job), native };
        await inTurns(1, contenders);
        return inTurns<keyof typeof contenders, { total: number; infer: number; prepare: number }>(
          rounds,
          contenders,
        );
      });
      const totals = (name: keyof typeof runs) => runs[name].map(({ total }) => total);
      const networkTimes = (name: keyof typeof runs) =>
        runs[name].map(({ infer, prepare }) => infer + prepare);
      rows.push({
        browser,
        "ncnn ms": median(totals("native")),
        "engine ms": median(totals("ours")),
        "times as fast": ratio(totals("native"), totals("ours")),
        "the network alone": ratio(networkTimes("native"), networkTimes("ours")),
      });
    }
  } finally {
    python.stdin.end();
  }
  return [{ title: "cunet on the painting against native ncnn, 2 threads", rows }];
};

export const node: Section = ({ site, rounds }) =>
  site.visit("chromium", async (page) => {
    const job = cunetJob();
    const url = await site.add("painting.png", painting());
    const inBrowser = await openUpscaler(page, { threads: 2 });
    const here = await createUpscaler({ threads: 2 });
    const command = async () => {
      const args = ["-i", benchPicture(PICTURE), "-o", "-", "-m", "cunet", "-n", "1", "-j", "2"];
      const start = performance.now();
      const child = spawn(process.execPath, [join(site.folder, "lib/cli.js"), ...args], { stdio: "ignore" });
      if (await new Promise((resolve) => child.on("exit", resolve))) throw new Error("The command failed.");
      return performance.now() - start;
    };
    const contenders = {
      browser: () => inBrowser.time(url, job),
      library: async () => (await here.upscale(readFileSync(benchPicture(PICTURE)), job)).timings.total,
      command,
    };
    await inTurns(1, contenders);
    const runs = await inTurns(rounds, contenders);
    await here.dispose();
    const row = {
      node: process.version,
      "Chromium ms": median(runs.browser),
      "a later job on Node ÷ that": ratio(runs.library, runs.browser),
      "the whole command ÷ that": ratio(runs.command, runs.browser),
    };
    return [{ title: "cunet on the painting on Node against Chromium, 2 threads", rows: [row] }];
  });
