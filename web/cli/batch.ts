import { pathToFileURL } from "node:url";
import { createUpscaler, type Progress, type Upscaler } from "kakudai";
import type { Flags } from "./flags.ts";
import { chooseModels } from "./model-flag.ts";
import { ProgressBar } from "./progress-bar.ts";
import { Report } from "./report.ts";
import { runTask, type TaskOptions } from "./task.ts";
import { listTasks, type Task } from "./task-list.ts";
import { printLine } from "./terminal.ts";

const MODEL_FAILURES = ["model-missing", "download-failed", "bad-model", "unsupported-model"];
const FULL_DISK = ["ENOSPC", "EDQUOT"];

/** Whether a failure is not one file's fault, and would only repeat itself. */
function endsBatch(code: string, { region, width, height }: Flags, { video }: Task): boolean {
  // These options can suit one picture and not another.
  if (code === "bad-option") return !(region || width || height || video);
  return MODEL_FAILURES.includes(code) || FULL_DISK.includes(code);
}

const toUrl = (place: string) => (/^(https?|file):/.test(place) ? new URL(place) : pathToFileURL(place));

async function runTasks(
  tasks: Task[],
  upscaler: Upscaler,
  options: TaskOptions,
  flags: Flags,
): Promise<void> {
  const { signal } = options;
  const report = new Report(flags);
  const bar = new ProgressBar(tasks.length);
  try {
    for (const task of tasks) {
      const onProgress = (progress: Progress) => bar.update(task.path, progress);
      const outcome = await runTask(task, upscaler, { ...options, onProgress });
      bar.endFile("notices" in outcome);
      if (!(signal.aborted && "error" in outcome)) report.add(task, outcome);
      signal.throwIfAborted();
      if ("error" in outcome && endsBatch(outcome.error.code, flags, task)) break;
    }
  } finally {
    report.summarise(tasks.length);
  }
  if (report.counts.failed > 0) process.exitCode = 1;
}

export async function runBatch(flags: Flags, signal: AbortSignal): Promise<void> {
  const { input, output, modelsUrl, threads, gpu, x, verbose, json, modelRange, modelOrder, ...options } =
    flags;
  const { model, folder, scale = flags.scale } = await chooseModels(flags);
  const noise = typeof flags.noise === "object" ? -1 : flags.noise;
  const asksForGpu = gpu?.some((id) => id >= 0);
  if (gpu?.some((id) => id > 0))
    printLine("kakudai: -g cannot choose among GPUs, so the system's fastest is asked for");
  if (asksForGpu && (options.backend ?? "auto") === "auto") options.backend = "webgpu";

  const upscaler = await createUpscaler({
    threads,
    gpu: asksForGpu,
    modelsUrl: modelsUrl ? toUrl(modelsUrl) : folder,
  });
  try {
    const tasks = await listTasks(flags, upscaler, signal);
    await runTasks(tasks, upscaler, { ...options, model, scale, noise, signal }, flags);
  } finally {
    await upscaler.dispose();
  }
}
