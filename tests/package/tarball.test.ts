import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { run } from "../../wasm/toolchain/system.mjs";
import { withPage } from "../support/browsers.ts";
import { root } from "../support/data.ts";
import { listen } from "../support/loopback.ts";
import { scratchFolder } from "../support/scratch.ts";
import { type Server, startProgram, startServer } from "../support/server.ts";
import { assertCommandWorks, assertUpscaled, Consumer } from "./consumer.ts";

const tool = (name: string) => join(root, "node_modules/.bin", name);

const BUNDLERS = ["webpack@5.114.4", "webpack-cli@8.0.0", "next@16.5.3", "react@19.3.1", "react-dom@19.3.1"];

let tarball: string;
let consumer: Consumer;

before(async () => {
  const folder = scratchFolder();
  // Without its scripts, npm packs the dist/ that is being tested instead of building again.
  const name = run("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], { stdio: "pipe" });
  tarball = join(folder, name.trim());
  // Neither a script nor the network: so no compiler and no other package is needed.
  consumer = await Consumer.install(tarball, "--ignore-scripts", "--offline");
});

test("publint finds nothing", () => {
  assert.match(run(tool("publint"), ["--strict", tarball], { stdio: "pipe" }), /All good/);
});

test("the licences of what is bundled are in the package", () => {
  const notices = readFileSync(consumer.path("node_modules/kakudai/dist/lib/LICENSES.txt"), "utf8");
  for (const name of [
    "stb",
    "zlib",
    "libjpeg-turbo",
    "libtiff",
    "libheif",
    "libde265",
    "emscripten",
    "musl",
    "onnxruntime-web",
    "commander",
  ]) {
    assert.match(notices, new RegExp(`^== ${name}\\b.*\\n+[^=\\s]`, "m"));
  }
});

test("the command upscales", () => assertCommandWorks(consumer));

test("a Node script upscales on threads", async () => {
  consumer.write(
    "script.js",
    `import { readFile, writeFile } from "node:fs/promises";
     import { createUpscaler } from "kakudai";
     const upscaler = await createUpscaler({ threads: 2 });
     const { blob, model, threads } = await upscaler.upscale(await readFile("in.png"));
     await writeFile("script.png", blob.stream());
     await upscaler.dispose();
     console.log(model, String(threads));`,
  );
  assert.equal(consumer.run(process.execPath, ["script.js"]), "lite 2\n");
  await assertUpscaled(consumer.path("script.png"));
});

test("the types resolve, and refuse a wrong option", () => {
  consumer.write(
    "typed.ts",
    `import { createUpscaler, type UpscaleResult } from "kakudai";
     const upscaler = await createUpscaler();
     export const result: UpscaleResult = await upscaler.upscale(new Blob(), { model: "lite" });
     // @ts-expect-error
     await upscaler.upscale(new Blob(), { tta: 3 });`,
  );
  consumer.write("typed-node.ts", 'export * from "kakudai/node";');
  const check = (...args: string[]) => consumer.run(tool("tsc"), ["--strict", "--noEmit", ...args]);
  // A browser project has no types for Node.
  check("--module", "preserve", "typed.ts");
  const nodeTypes = ["--types", "node", "--typeRoots", join(root, "node_modules/@types")];
  check("--module", "nodenext", ...nodeTypes, "typed.ts", "typed-node.ts");
});

describe("in a browser", () => {
  const pageScript = (library: string, option = "") => `
    import { createUpscaler } from "${library}";
    globalThis.upscale = async (options) => {
      const upscaler = await createUpscaler({ threads: 2, ${option} });
      const picture = new Uint8Array([${readFileSync(consumer.path("in.png")).join()}]);
      const { blob, model, threads, backend } = await upscaler.upscale(picture, options);
      await upscaler.dispose();
      return { model, threads, backend, bytes: [...new Uint8Array(await blob.arrayBuffer())] };
    };`;

  before(() => {
    consumer.write("plain.js", pageScript("./node_modules/kakudai/dist/lib/kakudai.js"));
    consumer.write("plain.html", '<!doctype html><script type="module" src="plain.js"></script>');
    consumer.write("app.js", pageScript("kakudai"));
    consumer.write("index.html", '<!doctype html><script type="module" src="/app.js"></script>');
    consumer.write(
      "vite.config.js",
      `export default {
         server: {
           headers: { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" },
         },
       };`,
    );
  });

  const vite = (...args: string[]) =>
    startProgram(tool("vite"), [...args, "--host", "127.0.0.1", "--port", "0"], {}, consumer.folder);

  const serve = (folder: string) => startServer([consumer.path(folder)], { KAKUDAI_MODELS: scratchFolder() });
  const isolation = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
  };

  /** Builds once for both browsers. */
  function once<T>(build: () => T): () => T {
    let built: [T] | undefined;
    return () => {
      built ??= [build()];
      return built[0];
    };
  }
  const installBundlers = once(() => consumer.run("npm", ["install", "--ignore-scripts", ...BUNDLERS]));
  const withWebpack = once(() => {
    installBundlers();
    consumer.run("npx", ["webpack", "--mode=production", "--entry=./app.js", "--output-path=webpack"]);
    consumer.write("webpack/index.html", '<!doctype html><script defer src="main.js"></script>');
  });
  const withNext = once(() => {
    installBundlers();
    mkdirSync(consumer.path("app"));
    consumer.write("app/layout.js", "export default ({ children }) => <html><body>{children}</body></html>;");
    consumer.write("app/page.js", '"use client"; import "../app.js"; export default () => <p>Ready</p>;');
    const headers = Object.entries(isolation).map(([key, value]) => ({ key, value }));
    consumer.write(
      "next.config.js",
      `export default { headers: async () => [{ source: "/:all*", headers: ${JSON.stringify(headers)} }] };`,
    );
    consumer.run("npx", ["next", "build"]);
  });

  const hosts: Record<string, { start(): Promise<Server>; path: string }> = {
    "a plain page": {
      start: () => startServer([consumer.folder], { KAKUDAI_MODELS: scratchFolder() }),
      path: "plain.html",
    },
    "Vite's dev server": { start: () => vite("dev"), path: "" },
    "Vite's production build": {
      start() {
        consumer.run(tool("vite"), ["build"]);
        return vite("preview");
      },
      path: "",
    },
    "webpack's production build": {
      start() {
        withWebpack();
        return serve("webpack");
      },
      path: "",
    },
    "Next.js": {
      start() {
        withNext();
        const next = consumer.path("node_modules/.bin/next");
        return startProgram(
          next,
          ["start", "--hostname", "127.0.0.1", "--port", "0"],
          { NEXT_TELEMETRY_DISABLED: "1" },
          consumer.folder,
        );
      },
      path: "",
    },
    "esbuild, with libraryUrl": {
      start() {
        consumer.write("copied.js", pageScript("kakudai", 'libraryUrl: "kakudai"'));
        consumer.run(tool("esbuild"), ["copied.js", "--bundle", "--outfile=esbuild/main.js"]);
        cpSync(consumer.path("node_modules/kakudai/dist/lib"), consumer.path("esbuild/kakudai"), {
          recursive: true,
        });
        consumer.write("esbuild/index.html", '<!doctype html><script src="main.js"></script>');
        return serve("esbuild");
      },
      path: "",
    },
    "a page with the library on another origin": {
      async start() {
        const cdn = await listen(({ url }, response) => {
          const type = url!.endsWith(".js") ? "text/javascript" : "application/octet-stream";
          response.writeHead(200, { "Access-Control-Allow-Origin": "*", "Content-Type": type });
          response.end(readFileSync(consumer.path(`node_modules/kakudai/dist/lib${url}`)));
        });
        const site = await listen(({ url }, response) => {
          if (url !== "/") return response.writeHead(404).end();
          response.writeHead(200, { ...isolation, "Content-Type": "text/html" });
          return response.end(
            `<!doctype html><script type="module">${pageScript(`${cdn.url}kakudai.js`)}</script>`,
          );
        });
        return { url: site.url, stop: () => site.stop().then(cdn.stop) };
      },
      path: "",
    },
  };

  for (const [name, { start, path }] of Object.entries(hosts)) {
    for (const browser of ["chromium", "firefox"] as const) {
      test(`${name} upscales on threads in ${browser}, and loads only what a job needs`, async (t) => {
        const server = await start();
        t.after(server.stop);
        await withPage(browser, async (page) => {
          const requested: string[] = [];
          page.context().on("request", (request) => requested.push(new URL(request.url()).pathname));
          // Bundlers may rename files, so they are counted.
          const modules = () => new Set(requested.filter((file) => file.endsWith(".wasm"))).size;
          const upscale = async (options: object) => {
            const { bytes, ...facts } = await page.evaluate<{ bytes: number[] }>(
              `upscale(${JSON.stringify(options)})`,
            );
            await assertUpscaled(new Uint8Array(bytes));
            return facts;
          };

          await page.goto(server.url + path);
          await page.waitForFunction(() => "upscale" in window);
          assert.deepEqual(await upscale({}), { model: "lite", threads: 2, backend: "engine" });
          assert.equal(modules(), 1);

          const everything = { backend: "ort-wasm", format: "webp", quality: 100 };
          assert.deepEqual(await upscale(everything), { model: "lite", threads: 2, backend: "ort-wasm" });
          // The core, ONNX Runtime, the writer of its graph, and WebP's encoder.
          assert.equal(modules(), 4);
        });
      });
    }
  }
});
