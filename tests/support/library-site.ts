// The built library on a bare page under a sub-path, with the site's headers, for tests of the library alone.
import { existsSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { basename, extname, join } from "node:path";
import type { Page } from "@playwright/test";
import type * as Kakudai from "kakudai";
import { test as base } from "./browsers.ts";
import { distFolder } from "./data.ts";
import { listen } from "./loopback.ts";
import { encodePng, type Pixels, pattern } from "./pictures.ts";
import type { Sabotage } from "./sabotage.ts";
import { siteHeaders } from "./site-headers.ts";

const PREFIX = "/some/where/";
const TYPES: Record<string, string> = { ".js": "text/javascript", ".wasm": "application/wasm" };

/** What a job ended with: its result with the file's bytes, or its error. */
export interface Attempt extends Partial<Omit<Kakudai.UpscaleResult, "blob">> {
  file?: number[];
  code?: string;
  message?: string;
}

declare global {
  var kakudai: typeof Kakudai;
  var upscaler: Kakudai.Upscaler;
}

class LibrarySite {
  isolated = true;
  sabotage: Sabotage | undefined;
  /** Answers in place of the files whose names end so. */
  readonly overrides = new Map<string, RequestListener>();
  readonly #page: Page;
  server!: Awaited<ReturnType<typeof listen>>;

  constructor(page: Page) {
    this.#page = page;
  }

  readonly respond: RequestListener = (request, response) => {
    for (const [name, value] of Object.entries(siteHeaders)) {
      if (this.isolated || !name.startsWith("cross-origin")) response.setHeader(name, value!);
    }
    response.setHeader("Cache-Control", "no-store");
    const path = String(request.url).replace(PREFIX, "").replace(/\?.*/, "");
    const override = [...this.overrides].find(([ending]) => path.endsWith(ending))?.[1];
    if (override) return override(request, response);
    if (path === "")
      return response.setHeader("Content-Type", "text/html").end("<!doctype html><title>Bare</title>");

    const model =
      path.startsWith("models/") && join(process.env.KAKUDAI_MODELS ?? "", path.slice("models/".length));
    const file = model || join(distFolder, path);
    if (path.startsWith("/") || !existsSync(file)) return response.writeHead(404).end();
    const content = readFileSync(file);
    response.setHeader("Content-Type", TYPES[extname(file)] ?? "application/octet-stream");
    response.end(this.sabotage?.file.test(basename(file)) ? this.sabotage.rewrite(`${content}`) : content);
  };

  /** Loads the page afresh and makes its `upscaler`. Gives the build and threads, or the error. */
  async start(options: Kakudai.UpscalerOptions = {}) {
    await this.#page.goto(new URL(PREFIX, this.server.url).href);
    return this.#page.evaluate(async (options) => {
      globalThis.kakudai = await import(new URL("lib/kakudai.js", location.href).href);
      try {
        globalThis.upscaler = await kakudai.createUpscaler(options);
        return { build: upscaler.build, threads: upscaler.threads };
      } catch (error) {
        const { code, message } = error as Kakudai.KakudaiError;
        return { code, message };
      }
    }, options);
  }

  async upscale(
    options: Kakudai.UpscaleOptions = { model: "lite" },
    picture: Pixels = pattern(40, 30),
  ): Promise<Attempt> {
    return this.#page.evaluate(
      async ([bytes, options]) => {
        try {
          const { blob, ...result } = await upscaler.upscale(new Uint8Array(bytes), options);
          return { ...result, file: [...new Uint8Array(await blob.arrayBuffer())] };
        } catch (error) {
          const { code, message } = error as Kakudai.KakudaiError;
          return { code, message };
        }
      },
      [[...(await encodePng(picture))], options as object] as const,
    );
  }
}

export const test = base.extend<{ site: LibrarySite }>({
  site: async ({ page }, use) => {
    const site = new LibrarySite(page);
    site.server = await listen(site.respond);
    await use(site);
    await site.server.stop();
  },
});
