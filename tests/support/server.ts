import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { root } from "./data.ts";

export interface Server {
  /** Ends with a slash. */
  url: string;
  stop(): Promise<void>;
}

/** Starts a program that prints its loopback address once it listens. */
export function startProgram(command: string, args: string[], env: NodeJS.ProcessEnv = {}, cwd = root) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => child.kill();
  process.on("exit", kill);
  const closed = once(child, "close").finally(() => process.off("exit", kill));
  const stop = async () => {
    kill();
    await closed;
  };
  return new Promise<Server>((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer) => {
      output += stripVTControlCharacters(String(chunk));
      const url = output.match(/http:\/\/127\.0\.0\.1:\d+(?=\D)/)?.[0];
      if (url) resolve({ url: `${url}/`, stop });
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    closed.then(() => reject(new Error(`${command} ended before it listened:\n${output}`)), reject);
  });
}

/** Starts serve.py on a free port: `startServer(["--no-isolation"], { KAKUDAI_MODELS: folder })`. */
export const startServer = (args: string[] = [], env: NodeJS.ProcessEnv = {}) =>
  startProgram("python3", [join(root, "serve.py"), "--port", "0", ...args], env);
