// A user's project, in a folder outside the checkout.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../wasm/toolchain/system.mjs";
import { decode, encodePng, pattern, psnr, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";

const INPUT = pattern(48, 40);

/** As in a user's shell: nothing that `npm test` set, no models at hand, and no download. */
function usersEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_TEST_|KAKUDAI_)/.test(name));
  return { ...Object.fromEntries(kept), KAKUDAI_MODELS: scratchFolder(), NEXT_TELEMETRY_DISABLED: "1" };
}

export class Consumer {
  readonly folder = scratchFolder();

  /** Installs the package from `source`, and puts in.png beside it. */
  static async install(source: string, ...npmOptions: string[]): Promise<Consumer> {
    const consumer = new Consumer();
    consumer.write("package.json", '{ "private": true, "type": "module" }');
    consumer.write("in.png", await encodePng(INPUT));
    consumer.run("npm", ["install", ...npmOptions, source]);
    return consumer;
  }

  path(file: string): string {
    return join(this.folder, file);
  }

  write(file: string, content: string | Uint8Array): void {
    writeFileSync(this.path(file), content);
  }

  run(command: string, args: string[]): string {
    return run(command, args, { cwd: this.folder, env: usersEnvironment(), stdio: "pipe" });
  }
}

/** Checks that `file` is in.png at 2×: halved again, it must be close to the input. */
export async function assertUpscaled(file: Uint8Array | string): Promise<void> {
  const output = await decode(file);
  assert.deepEqual([output.width, output.height], [2 * INPUT.width, 2 * INPUT.height]);
  const halved = await decode(await toSharp(output).resize(INPUT.width, INPUT.height).png().toBuffer());
  const closeness = psnr(halved, INPUT);
  assert.ok(closeness > 25, `the result is only within ${closeness} dB of the input`);
}

export async function assertCommandWorks(consumer: Consumer): Promise<void> {
  const args = ["--no-install", "kakudai", "-i", "in.png", "-o", "out.png", "-j", "2", "--json"];
  const { model, threads } = JSON.parse(consumer.run("npx", args));
  assert.deepEqual({ model, threads }, { model: "lite", threads: 2 });
  await assertUpscaled(consumer.path("out.png"));
}
