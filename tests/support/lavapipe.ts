import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { conda, condaEnvironment } from "../../wasm/toolchain/conda.mjs";

/** Mesa's software Vulkan driver, which has float16 and timestamps, with the loader for any Vulkan driver. */
export async function lavapipePrefix(): Promise<string | undefined> {
  if (process.platform !== "linux" || !conda) return undefined;
  return condaEnvironment("lavapipe-26", ["mesa-lavapipe=26", "libvulkan-loader"]);
}

/** The variables under which a new process's Dawn finds lavapipe and no other driver. */
export async function lavapipeEnvironment(): Promise<Record<string, string> | undefined> {
  const prefix = await lavapipePrefix();
  if (!prefix) return undefined;
  const drivers = join(prefix, "share/vulkan/icd.d");
  return {
    VK_DRIVER_FILES: join(drivers, readdirSync(drivers)[0]!),
    LD_LIBRARY_PATH: [join(prefix, "lib"), process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
  };
}

/** Gives this process's children lavapipe. Returns the options for tests that need it. */
export async function useLavapipe(): Promise<{ skip: string | false }> {
  const environment = await lavapipeEnvironment();
  Object.assign(process.env, environment);
  return { skip: !environment && "lavapipe needs Linux and micromamba, mamba or conda" };
}

/** The processes that run Dawn for this one. */
export const dawnProcesses = () =>
  execFileSync("ps", ["-o", "pid=,args=", "--ppid", `${process.pid}`], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes("webgpu-dawn"))
    .map((line) => Number.parseInt(line, 10));
