// Compiles the cores that serve.py's page loads. It needs no npm package.
import { wasmProject } from "./cmake.mjs";

(await wasmProject({ quick: true })).build(["core-relaxed", "core-simd"]);
