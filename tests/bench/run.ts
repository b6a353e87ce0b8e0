// npm run bench [-- SECTION... --browser NAME --rounds N --against COMMIT --pack]
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { Argument, Option, program } from "commander";
import type { BrowserName } from "../support/browsers.ts";
import { root } from "../support/data.ts";
import { Skip } from "./need.ts";
import { pack } from "./pack.ts";
import { chart, markdown, type Table } from "./report.ts";
import { against } from "./sections/against.ts";
import { animation } from "./sections/animation.ts";
import { baseline, threads } from "./sections/baseline.ts";
import { checkpoints } from "./sections/checkpoints.ts";
import { clicks, cold } from "./sections/click.ts";
import { cores } from "./sections/cores.ts";
import { frames } from "./sections/frames.ts";
import { gpu } from "./sections/gpu.ts";
import { gpuHost } from "./sections/gpu-host.ts";
import { cancel, flat, large, tiles } from "./sections/jobs.ts";
import { layers } from "./sections/layers.ts";
import { ncnn, node } from "./sections/native.ts";
import { nodeThreads } from "./sections/node-threads.ts";
import { pools } from "./sections/ort.ts";
import { lite, quality } from "./sections/quality.ts";
import { dense, denseMemory, denseSeams, photos } from "./sections/realesrgan.ts";
import { start } from "./sections/start.ts";
import { swin, swinLarge, swinThreads } from "./sections/swin.ts";
import { video } from "./sections/video.ts";
import { type Section, Site } from "./site.ts";

const SECTIONS = {
  baseline,
  threads,
  clicks,
  cold,
  cancel,
  flat,
  animation,
  quality,
  photos,
  dense,
  "dense-memory": denseMemory,
  "dense-seams": denseSeams,
  lite,
  frames,
  video,
  large,
  cores,
  pools,
  swin,
  "swin-threads": swinThreads,
  "swin-large": swinLarge,
  checkpoints,
  ncnn,
  node,
  tiles,
  layers,
  start,
  "node-threads": nodeThreads,
  "gpu-host": gpuHost,
  gpu,
};
const BROWSERS: BrowserName[] = ["chromium", "firefox"];
const OUTPUT = join(root, "build/bench");

program
  .name("npm run bench --")
  .addArgument(new Argument("[sections...]", "all by default").choices(Object.keys(SECTIONS)))
  .addOption(new Option("--browser <name>", "only this one").choices(BROWSERS))
  .option("--rounds <count>", "turns for each contender; slow sections take at most 3", Number, 5)
  .option("--against <commit>", "build that commit and time both in turns")
  .option("--pack", "write an archive that runs gpu and node-threads on another machine")
  .parse();
const options = program.opts<{ browser?: BrowserName; rounds: number; against?: string; pack?: boolean }>();
mkdirSync(OUTPUT, { recursive: true });
if (options.pack) {
  await pack(join(OUTPUT, "kakudai-bench.tar.xz"));
  process.exit();
}

const chosen: [string, Section][] = Object.entries(SECTIONS).filter(([name]) =>
  program.args.length > 0 ? program.args.includes(name) : !options.against,
);
if (options.against) chosen.push(["against", against(options.against)]);

const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores`;
console.log(machine);
const site = await new Site().start();
const bench = { site, browsers: options.browser ? [options.browser] : BROWSERS, rounds: options.rounds };
const sections: Record<string, Table[]> = {};
for (const [name, section] of chosen) {
  try {
    const tables = await section(bench);
    sections[name] = tables;
    for (const table of tables) console.log(markdown(table));
    writeFileSync(join(OUTPUT, "results.json"), JSON.stringify({ machine, sections }, null, 2));
    if (name === "baseline") writeFileSync(join(OUTPUT, "chart.svg"), chart(tables[0]!));
  } catch (error) {
    if (!(error instanceof Skip)) process.exitCode = 1;
    console.log(`\n${name}:`, error instanceof Skip ? `skipped, as it ${error.message}` : error);
  }
}
await site.stop();
console.log(`\nThe results are in ${OUTPUT}.`);
// Dawn would keep the process alive.
process.exit();
