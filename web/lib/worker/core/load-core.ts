import { outOfMemory } from "../../api/errors.ts";
import { isNode } from "../../api/platform.ts";
import type { UnstableOptions } from "../../api/types.ts";
import { assetUrl, compileAsset, importAsset } from "../assets.ts";
import { chooseBuild } from "./choose-build.ts";
import type { Core } from "./core.ts";
import { type CoreModule, translateExceptions } from "./exceptions.ts";

const PAGE_BYTES = 2 ** 16;
/** INITIAL_MEMORY and MAXIMUM_MEMORY of wasm/toolchain/emscripten.cmake. */
const INITIAL_PAGES = 256;
const MAX_HEAP_BYTES = 2 ** 32;

interface GlueOptions {
  wasmMemory: WebAssembly.Memory;
  poolSize: number;
  mainScriptUrlOrBlob: string | undefined;
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}

interface Glue {
  default(options: GlueOptions): Promise<CoreModule>;
}

/** Phones refuse to reserve a large maximum, so halve it until one is granted. */
function reserveMemory(shared: boolean, maxBytes: number): WebAssembly.Memory {
  for (let maximum = Math.floor(maxBytes / PAGE_BYTES); maximum >= INITIAL_PAGES; maximum >>= 1) {
    try {
      return new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared });
    } catch {}
  }
  throw outOfMemory();
}

/** Loads the best build and starts its pool. The asset addresses must have been set. */
export async function loadCore(wantedThreads: number, options: UnstableOptions = {}): Promise<Core> {
  const build = chooseBuild(options.build);
  const threads = build === "single" ? 1 : wantedThreads;
  const script = `core-${build}.js`;
  const [glue, compiled] = await Promise.all([importAsset<Glue>(script), compileAsset(`core-${build}.wasm`)]);
  const memory = reserveMemory(build !== "single", options.maxHeapBytes ?? MAX_HEAP_BYTES);

  const module = await new Promise<CoreModule>((resolve, reject) => {
    const loading = glue.default({
      wasmMemory: memory,
      poolSize: threads - 1,
      mainScriptUrlOrBlob: isNode ? undefined : assetUrl(script),
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(compiled, imports)
          .then((instance) => receive(instance, compiled))
          .catch(reject);
      },
    });
    loading.then(resolve, reject);
  });

  const bindings = translateExceptions(module);
  bindings.startPool(threads);
  return { ...bindings, build, threads, heapBytes: () => memory.buffer.byteLength };
}
