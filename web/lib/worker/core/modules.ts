/** The WebAssembly modules that are loaded on demand, beside the core. */

import { compileAsset, importAsset } from "../assets.ts";
import { type CoreModule, translateExceptions } from "./exceptions.ts";

type Glue = { default(options: object): unknown };

const loaded = new Map<string, [Glue, WebAssembly.Module]>();

/** After this, the module starts without giving way to other work. */
export async function loadModule(name: string): Promise<[Glue, WebAssembly.Module]> {
  const parts =
    loaded.get(name) ?? (await Promise.all([importAsset<Glue>(`${name}.js`), compileAsset(`${name}.wasm`)]));
  loaded.set(name, parts);
  return parts;
}

/**
 * Starts a new instance, for one file. So nothing of a picture is left for the next, not even after a trap, and
 * the module's heap, which could never shrink, is collected.
 */
async function instantiate(name: string): Promise<unknown> {
  const [glue, module] = await loadModule(name);
  return glue.default({
    locateFile: (file: string) => file,
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
    // Failures become errors. The command's output may be a picture, so nothing is printed.
    print() {},
    printErr() {},
  });
}

/** One of our own modules, whose calls throw KakudaiErrors. */
export async function startModule<Module>(name: string): Promise<Module> {
  return translateExceptions((await instantiate(name)) as CoreModule) as Module;
}
