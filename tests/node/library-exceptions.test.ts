import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { type CoreModule, translateExceptions } from "../../web/lib/worker/core/exceptions.ts";

const CASES = [
  [
    "kakudai::Error",
    "bad-model: It is cut short.",
    { code: "bad-model", reason: undefined, message: "It is cut short." },
  ],
  [
    "kakudai::Error",
    "unsupported-format/not-a-picture: It is a/b: c.",
    { code: "unsupported-format", reason: "not-a-picture", message: "It is a/b: c." },
  ],
  ["St9bad_alloc", "std::bad_alloc", { code: "out-of-memory" }],
  ["St12out_of_range", "vector", { code: "internal", message: /St12out_of_range: vector/ }],
] as const;

for (const [type, text, expected] of CASES) {
  test(`${type} becomes ${expected.code}, and leaks neither stack nor heap`, () => {
    const exception = new WebAssembly.Exception(new WebAssembly.Tag({ parameters: [] }), []);
    const fail = () => {
      throw exception;
    };
    // Embind's methods are enumerable, unlike those of a class.
    function Engine() {}
    Engine.prototype.progress = fail;
    const module = {
      stackSave: () => 4096,
      stackRestore: mock.fn(),
      getExceptionMessage: () => [type, text],
      decrementExceptionRefcount: mock.fn(),
      startPool: fail,
      Engine,
    };
    const bindings = translateExceptions(module as unknown as CoreModule);
    assert.throws(() => bindings.startPool(1), expected);
    assert.throws(() => new bindings.Engine().progress(), expected);
    const argumentsOf = ({ mock }: typeof module.stackRestore) =>
      mock.calls.flatMap((call) => call.arguments);
    assert.deepEqual(argumentsOf(module.stackRestore), [4096, 4096]);
    assert.deepEqual(argumentsOf(module.decrementExceptionRefcount), [exception, exception]);
  });
}
