/**
 * The C++ core, under the types that Emscripten writes from wasm/bindings/. Every array that it returns is a
 * copy, every object must be freed, with `using` or by its owner's `[Symbol.dispose]`, and every call throws a KakudaiError where C++ throws.
 */
import type { MainModule } from "kakudai:core";
import type { BuildName } from "../../api/types.ts";

export type * from "kakudai:core";

/** One loaded build, with its pool running. */
export interface Core extends MainModule {
  readonly build: BuildName;
  readonly threads: number;
  /** The heap never shrinks, so this is its peak too. */
  heapBytes(): number;
}
