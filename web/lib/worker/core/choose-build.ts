import { KakudaiError } from "../../api/errors.ts";
import { isNode } from "../../api/platform.ts";
import type { BuildName } from "../../api/types.ts";

/** The header and sections of a module with one function, from nothing to nothing. */
const PREAMBLE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0];
const ZERO_VECTOR = [0x41, 0, 0xfd, 0x0f];
const RELAXED_MULTIPLY_ADD = [0xfd, 0x85, 0x02];
const DROP = 0x1a;
const TRY = [0x06, 0x40];
const END = 0x0b;

function accepts(instructions: number[]): boolean {
  const body = [0, ...instructions, END];
  return WebAssembly.validate(new Uint8Array([...PREAMBLE, 10, body.length + 2, 1, body.length, ...body]));
}

function hasRelaxedSimd(): boolean {
  return accepts([...ZERO_VECTOR, ...ZERO_VECTOR, ...ZERO_VECTOR, ...RELAXED_MULTIPLY_ADD, DROP]);
}

/** Isolation is not enough: WebKitGTK is isolated and still shares no memory. */
function hasThreads(): boolean {
  try {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    return (
      globalThis.crossOriginIsolated &&
      typeof Worker === "function" &&
      memory.buffer instanceof SharedArrayBuffer
    );
  } catch {
    return false;
  }
}

/** Node 20 has the final relaxed SIMD, but behind a flag that only adds those instructions. */
function enableRelaxedSimd(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--experimental-wasm-relaxed-simd");
}

/** The fastest build that runs here, unless one is forced. */
export function chooseBuild(forced?: BuildName): BuildName {
  if (typeof WebAssembly !== "object" || !accepts([...TRY, ...ZERO_VECTOR, DROP, END])) {
    throw new KakudaiError(
      "unsupported-platform",
      "This browser lacks WebAssembly with SIMD and exceptions, or has it turned off. " +
        "Use Chrome 111, Firefox 121, Safari 16.4 or later.",
    );
  }
  if (isNode && !hasRelaxedSimd()) enableRelaxedSimd();
  if (forced) return forced;
  if (!isNode && !hasThreads()) return "single";
  return hasRelaxedSimd() ? "relaxed" : "simd";
}
