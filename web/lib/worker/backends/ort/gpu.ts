import { unlessAborted } from "../../../api/abort.ts";
import type { JobContext } from "../../context.ts";
import type { Core } from "../../core/core.ts";
import { type Adapter, describeAdapter, findAdapter } from "../adapter.ts";
import type { LoadedNetwork } from "../backend.ts";
import { Provider, type Variant } from "./provider.ts";
import type { OrtSession } from "./session.ts";

/** One WebGPU device. Once it is lost, everything on it fails at once. */
export class Gpu {
  readonly adapter: Adapter;
  readonly #device: GPUDevice;
  readonly #provider: Provider;
  readonly #loss = new AbortController();

  static async start(core: Core): Promise<Gpu> {
    const adapter = await findAdapter(globalThis.navigator?.gpu);
    const { limits } = adapter;
    const device = await adapter.requestDevice({
      requiredFeatures: (["shader-f16", "subgroups"] as const).filter((feature) =>
        adapter.features.has(feature),
      ),
      // The defaults are too small for a tile's maps and for ONNX Runtime's larger kernels.
      requiredLimits: {
        maxBufferSize: limits.maxBufferSize,
        maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize,
        maxStorageBuffersPerShaderStage: limits.maxStorageBuffersPerShaderStage,
        maxComputeWorkgroupStorageSize: limits.maxComputeWorkgroupStorageSize,
        maxComputeInvocationsPerWorkgroup: limits.maxComputeInvocationsPerWorkgroup,
        maxComputeWorkgroupSizeX: limits.maxComputeWorkgroupSizeX,
        maxComputeWorkgroupSizeY: limits.maxComputeWorkgroupSizeY,
      },
    });
    return new Gpu(core, device, describeAdapter(adapter, device.features));
  }

  private constructor(core: Core, device: GPUDevice, adapter: Adapter) {
    this.adapter = adapter;
    this.#device = device;
    this.#provider = new Provider(core, device);
    void device.lost.then(() => this.#loss.abort(new Error("the graphics device was lost")));
  }

  version(): Promise<string> {
    return this.#provider.version();
  }

  /** Uses a session. WebGPU reports a failed operator apart from its result, which would just be wrong. */
  async use<T>(
    network: LoadedNetwork,
    variant: Variant,
    context: JobContext,
    work: (session: OrtSession) => Promise<T>,
  ): Promise<T> {
    const { signal } = this.#loss;
    signal.throwIfAborted();
    const filters = ["validation", "out-of-memory", "internal"] as const;
    for (const filter of filters) this.#device.pushErrorScope(filter);
    const session = this.#provider.session(network, variant, context);
    // After a loss nobody waits for it, so what `work` would read may be gone.
    const result = unlessAborted(
      session.then((built) => (signal.aborted ? Promise.reject(signal.reason) : work(built))),
      signal,
    );
    await Promise.allSettled([result]);
    const errors = await Promise.all(filters.map(() => this.#device.popErrorScope()));
    signal.throwIfAborted();
    const error = errors.find((found) => found !== null);
    if (error) throw new Error(error.message);
    return result;
  }
}
