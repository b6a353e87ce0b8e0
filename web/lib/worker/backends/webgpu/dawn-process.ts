import { createBirpc } from "birpc";
import type { Device } from "./device.ts";

/**
 * A device on Dawn, in a process of its own. Inside this one, a fault in a driver would take the user's program with it,
 * and so would ending a worker while Dawn has work out. Dawn also writes warnings to standard error.
 */
export function startDawnProcess(script: string): Device {
  const { fork } = process.getBuiltinModule("node:child_process");
  const child = fork(new URL(script), { execArgv: [], serialization: "advanced", stdio: "ignore" });
  const remote = createBirpc<Device>(
    {},
    { post: (message) => child.send(message), on: (receive) => child.on("message", receive), timeout: -1 },
  );
  const lose = () => remote.$close(new Error("the graphics device was lost"));
  child.on("error", lose).on("exit", lose);
  return new Proxy(remote, {
    get: (target, name) =>
      name === "close" ? async () => void child.kill("SIGKILL") : Reflect.get(target, name),
  });
}
