/** The entry of webgpu-dawn.js: the process that dawn-process.ts starts. */

import { createBirpc } from "birpc";
import { LocalDevice } from "./device.ts";

// Any other way out makes Dawn abort. What Ctrl-C means is for the parent to say.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.on("SIGINT", () => undefined);

/** A variable, so that bundlers and the type checker leave the optional package alone. */
const PACKAGE: string = "webgpu";

let device: LocalDevice;

async function start() {
  const dawn = await import(/* @vite-ignore */ /* webpackIgnore: true */ PACKAGE).catch((error) => {
    throw error.code === "ERR_MODULE_NOT_FOUND"
      ? new Error(`the npm package "${PACKAGE}" is not installed`)
      : error;
  });
  Object.assign(globalThis, dawn.globals);
  device = new LocalDevice(dawn.create([]));
  return device.start();
}

createBirpc(
  {},
  {
    post: (message) => process.send!(message),
    on: (receive) => process.on("message", receive),
    resolver: (name) => (name === "start" ? start : Reflect.get(device, name).bind(device)),
  },
);
