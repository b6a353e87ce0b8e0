// The archive's program: run.sh [gpu] [threads]
import { availableParallelism, cpus } from "node:os";
import { markdown } from "./report.ts";
import { gpu } from "./sections/gpu.ts";
import { nodeThreads } from "./sections/node-threads.ts";

const SECTIONS = { threads: nodeThreads, gpu };
const names = process.argv.slice(2);
if (names.some((name) => !(name in SECTIONS))) throw new Error("Name gpu or threads, or nothing for both.");

console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores`);
for (const [name, section] of Object.entries(SECTIONS)) {
  if (names.length > 0 && !names.includes(name)) continue;
  for (const table of await section({ rounds: 3 })) console.log(markdown(table));
}
// Dawn would keep the process alive.
process.exit();
