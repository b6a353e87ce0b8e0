// What the build makes of the shaders, and what it refuses.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkEntryPoints, kernelsText } from "../../web/build/shaders.ts";
import { wgslEnumerators, wgslStructs } from "../../web/build/wgsl-types.ts";

test("a kernel without its shader file, or without its entry point there, fails the build", () => {
  const sources = new Map([["layers/blur.cpp", 'library.use(Kernel{"blur", 3})']]);
  const check = (path: string, text: string) => () => checkEntryPoints(sources, new Map([[path, text]]));
  const entryPoint = "@compute @workgroup_size(THREADS)\nfn blur(thread: Thread) {}";
  const message = /layers\/blur\.cpp needs the entry point "blur" in .*layers\/blur\.wgsl/;
  assert.doesNotThrow(check("layers/blur.wgsl", entryPoint));
  assert.throws(check("layers/other.wgsl", entryPoint), message);
  assert.throws(check("layers/blur.wgsl", "@compute fn other() {}\nfn blur(x: f32) {}"), message);
});

test("`Call` has the alignment on its array that Firefox needs", () => {
  assert.match(kernelsText(), /struct Call \{[^}]*@align\(16\) parts: array<Part, 8>/);
});

test("a member that WGSL might lay out differently is refused", () => {
  for (const member of ["bool flag", "Size size", "Loose inner", "std::array<float, 4> values"]) {
    const header = `struct Loose {\n float x;\n};\nstruct alignas(16) Outer {\n ${member};\n};`;
    assert.throws(() => wgslStructs(header), { message: `WGSL has no type for "${member}".` });
  }
});

test("enumerators keep their numbers", () => {
  assert.equal(
    wgslEnumerators("enum class Kind : std::uint8_t { Plain, HardSwish };", "my_layer"),
    "const MY_LAYER_PLAIN = 0;\nconst MY_LAYER_HARD_SWISH = 1;",
  );
  assert.throws(() => wgslEnumerators("enum class Odd { A = 2 };", ""), /must count from 0/);
});
