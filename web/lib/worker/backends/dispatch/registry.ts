import type { BackendName, UnstableOptions } from "../../../api/types.ts";
import type { Core } from "../../core/core.ts";
import { EngineBackend } from "../engine/engine-backend.ts";
import { WasmBackend } from "../ort/wasm-backend.ts";
import { OrtWebGpuBackend } from "../ort/webgpu-backend.ts";
import { WebGpuBackend } from "../webgpu/webgpu-backend.ts";

/** Every back end, the preferred one of each device first. None loads anything before its first job. */
export function createBackends(core: Core, unstable: UnstableOptions) {
  const { shapes = "dynamic" } = unstable;
  return {
    engine: new EngineBackend(core, unstable),
    webgpu: new WebGpuBackend(core),
    "ort-wasm": new WasmBackend(core, shapes),
    "ort-webgpu": new OrtWebGpuBackend(core, shapes),
  } satisfies Record<BackendName, unknown>;
}
