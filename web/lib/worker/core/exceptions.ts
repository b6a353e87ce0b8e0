import { classify, errorCodes, errorReasons, KakudaiError, outOfMemory } from "../../api/errors.ts";
import type { MainModule } from "./core.ts";

/** What Emscripten's glue gives: the bindings, and the parts of its runtime that we export. */
export interface CoreModule extends MainModule {
  stackSave(): number;
  stackRestore(pointer: number): void;
  getExceptionMessage(exception: unknown): [type: string, message: string | undefined];
  decrementExceptionRefcount(exception: unknown): void;
}

/** The standard library's ways to say that a request for memory cannot be met, by their mangled names. */
const ALLOCATION_FAILURES = ["St9bad_alloc", "St20bad_array_new_length", "St12length_error"];

/** wasm/error.h writes the text as "code: message", or "code/reason: message". */
function fromCpp(type: string, text: string): KakudaiError {
  if (ALLOCATION_FAILURES.includes(type)) return outOfMemory();
  const [, codeText, reasonText, message = ""] = /^([\w-]+)(?:\/([\w-]+))?: (.*)/s.exec(text) ?? [];
  const code = errorCodes.find((known) => known === codeText);
  const reason = errorReasons.find((known) => known === reasonText);
  return code ? new KakudaiError(code, message, { reason }) : classify(`${type}: ${text}`);
}

/** Makes every function, constructor and method of the module throw KakudaiErrors. */
export function translateExceptions(module: CoreModule): MainModule {
  // C++ never calls back into the bindings, so the stack is empty between calls.
  const emptyStack = module.stackSave();

  function attempt<T>(call: () => T): T {
    try {
      return call();
    } catch (thrown) {
      // The stack pointer stays where the exception left it, and the stack would run out in time.
      module.stackRestore(emptyStack);
      if (!(thrown instanceof WebAssembly.Exception)) throw classify(thrown);
      const [type, text = ""] = module.getExceptionMessage(thrown);
      module.decrementExceptionRefcount(thrown);
      throw fromCpp(type, text);
    }
  }

  const guard: ProxyHandler<CallableFunction> = {
    apply: (target, self, values) => attempt(() => Reflect.apply(target, self, values)),
    construct: (target, values) => attempt(() => Reflect.construct(target, values)),
  };

  function guardedMembers(owner: object): Record<string, CallableFunction> {
    const callables = Object.entries(owner).filter(([, value]) => typeof value === "function");
    return Object.fromEntries(callables.map(([name, value]) => [name, new Proxy(value, guard)]));
  }

  const bindings = guardedMembers(module);
  for (const { prototype } of Object.values(bindings)) {
    if (prototype) Object.assign(prototype, guardedMembers(prototype));
  }
  return bindings as unknown as MainModule;
}
