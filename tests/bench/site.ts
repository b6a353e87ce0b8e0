// A copy of dist/ with the benchmark's own files beside it, served by serve.py.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { build } from "esbuild";
import type { Sharp } from "sharp";
import { type BrowserName, withPage } from "../support/browsers.ts";
import { distFolder } from "../support/data.ts";
import { scratchFolder } from "../support/scratch.ts";
import { type Server, startServer } from "../support/server.ts";
import type { Table } from "./report.ts";

export interface Bench {
  site: Site;
  browsers: BrowserName[];
  rounds: number;
}

export type Section = (bench: Bench) => Promise<Table[]>;

export class Site {
  readonly folder = scratchFolder();
  isolated!: Server;
  plain!: Server;

  async start(): Promise<this> {
    cpSync(distFolder, this.folder, { recursive: true });
    writeFileSync(join(this.folder, "bench/blank.html"), "<!doctype html><title>Benchmark</title>");
    await build({
      entryPoints: [join(import.meta.dirname, "tensor-worker.ts")],
      outdir: join(this.folder, "bench"),
      bundle: true,
      format: "esm",
      external: ["node:*"],
    });
    this.isolated = await startServer([this.folder]);
    this.plain = await startServer(["--no-isolation", this.folder]);
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all([this.isolated.stop(), this.plain.stop()]);
  }

  /** Gives the address of the file on the site. */
  async add(name: string, content: Uint8Array | Sharp): Promise<string> {
    const bytes = content instanceof Uint8Array ? content : await content.png().toBuffer();
    writeFileSync(join(this.folder, "bench", name), bytes);
    return `/bench/${name}`;
  }

  addModel(path: string, content: Uint8Array): void {
    const file = join(this.folder, "models", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** An empty page in a newly started browser. */
  async visit<T>(browser: BrowserName, use: (page: Page) => Promise<T>, server = this.isolated): Promise<T> {
    let result!: T;
    await withPage(
      browser,
      async (page) => {
        await page.goto(`${server.url}bench/blank.html`);
        result = await use(page);
      },
      20 * 60_000,
    );
    return result;
  }
}
