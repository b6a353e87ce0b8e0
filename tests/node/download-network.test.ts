// What lies between a download and its server: proxies, busy servers and lost connections.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import dns from "node:dns";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import net from "node:net";
import { join } from "node:path";
import { describe, type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { findModel } from "../../web/lib/api/catalogue.ts";
import { messageOf } from "../../web/lib/api/errors.ts";
import { withRetries } from "../../web/lib/api/retries.mjs";
import { runCommand } from "../support/command.ts";
import { root } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { listen, unusedAddress } from "../support/loopback.ts";
import { encodePng, pattern } from "../support/pictures.ts";
import { listenSecurely, NO_PROXIES, startProxy } from "../support/proxy.ts";
import { scratchFolder } from "../support/scratch.ts";
import { receive } from "../support/worker-parts.ts";

Object.assign(process.env, NO_PROXIES);

/** No digest is pinned for it, so any content will do. */
const PATH = "swin_unet/photo/scale2x.onnx";
const CONTENT = "weights ".repeat(999);
const whole: RequestListener = (_, response) => response.end(CONTENT);
const status =
  (code: number, headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(code, headers).end("sorry");

async function serve(t: TestContext, ...first: RequestListener[]) {
  const server = await listen((...exchange) => (first.shift() ?? whole)(...exchange));
  t.after(server.stop);
  return server;
}

/** Each saves PATH from a server into a folder, in a process of its own, and gives what it said. */
const downloaders: Record<string, (url: string, folder: string, env: object) => Promise<string>> = {
  async "the command"(url, folder, env) {
    const { status, stderr } = await runCommand("models get swin-photo -s 2 -n -1", {
      env: { ...env, KAKUDAI_MIRROR: url, KAKUDAI_MODELS: folder },
    });
    if (status !== 0) throw new Error(stderr);
    return stderr;
  },
  async "the set-up"(url, folder, env) {
    const script = `import { mkdirSync } from "node:fs";
      import { download } from "./wasm/toolchain/download.mjs";
      mkdirSync(${JSON.stringify(join(folder, PATH, ".."))}, { recursive: true });
      await download(${JSON.stringify(url + PATH)}, ${JSON.stringify(join(folder, PATH))});`;
    const options = { cwd: root, env: { ...process.env, ...env } };
    return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options))
      .stderr;
  },
};

for (const [name, downloader] of Object.entries(downloaders)) {
  async function get(url: string, env = {}): Promise<string> {
    const folder = scratchFolder();
    const said = await downloader(url, folder, env);
    assert.equal(readFileSync(join(folder, PATH), "utf8"), CONTENT);
    return said;
  }

  describe(name, { concurrency: true }, () => {
    test("follows HTTP_PROXY in either case, with a password or no scheme, unless NO_PROXY says not to", async (t) => {
      const { url } = await serve(t);
      const { host, requests } = await startProxy(t, url);
      await get(url, { HTTP_PROXY: `http://me:p%40ss@${host}` });
      await get(url, { http_proxy: host, NO_PROXY: "other.test" });
      await get(url, { http_proxy: host, NO_PROXY: "other.test,127.0.0.1" });
      await get(url, { HTTP_PROXY: host, no_proxy: "*" });
      assert.deepEqual(requests, [`GET ${url}${PATH} me:p@ss`, `GET ${url}${PATH}`]);
    });

    test("follows HTTPS_PROXY in either case, and tells of a proxy that refuses", async (t) => {
      const { url, trust } = await listenSecurely(t, whole);
      const { host, requests } = await startProxy(t, url);
      await get(url, { ...trust, HTTPS_PROXY: `http://me:secret@${host}` });
      await get(url, { ...trust, https_proxy: host });
      const tunnel = `CONNECT ${new URL(url).host}`;
      assert.deepEqual(requests, [`${tunnel} me:secret`, tunnel]);
      const strict = await startProxy(t, url, 407);
      await assert.rejects(get(url, { ...trust, HTTPS_PROXY: strict.host }), /(answered |response \()407/);
    });

    test("tries again after a 408, a 5xx and a 429, and waits as it is asked to", async (t) => {
      const later = status(429, { "Retry-After": "3" });
      const [first, second] = [await serve(t, status(408), status(507)), await serve(t, later)];
      await get(first.url);
      assert.match(await get(second.url), /answered 429. Trying again in 3 s/);
      assert.deepEqual([first.requests.length, second.requests.length], [3, 2]);
    });

    test("tries again after a reset and after a cut", async (t) => {
      const { url, requests } = await serve(
        t,
        (request) => request.socket.resetAndDestroy(),
        (request, response) => response.write("half", () => request.socket.end()),
      );
      await get(url);
      assert.equal(requests.length, 3);
    });

    test("does not try again after a 404, a refused connection or a wish for a long wait", async (t) => {
      const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
      const { url, requests } = await serve(t, status(404), status(503, { "Retry-After": inAnHour }));
      await assert.rejects(get(url), /answered 404/);
      await assert.rejects(get(url), /answered 503, and asks for a wait of 3\d\d\d seconds/);
      assert.equal(requests.length, 2);
      await assert.rejects(
        get(await unusedAddress()),
        /^(?!.*Trying again).*(ECONNREFUSED|Failed to connect)/s,
      );
    });

    test("gives up after five attempts", async (t) => {
      const { url, requests } = await serve(t, ...Array(5).fill(status(502)));
      await assert.rejects(get(url), /answered 502, at the last of 5 attempts/);
      assert.equal(requests.length, 5);
    });
  });
}

test("a job's own download follows the proxy too, from a mirror and from a site", async (t) => {
  const { url } = await serve(t, ...Array(9).fill(status(404)));
  const cwd = folderWith({ "a.png": await encodePng(pattern(8, 8)) });
  for (const flags of ["", ` --models-url ${url}`]) {
    const { host, requests } = await startProxy(t, url);
    const env = { KAKUDAI_MODELS: "", XDG_CACHE_HOME: cwd, KAKUDAI_MIRROR: url, HTTP_PROXY: host };
    const { stderr } = await runCommand(`-i a.png -o b.png -m cunet${flags}`, { cwd, env });
    assert.match(stderr, /answered 404/);
    assert.match(requests.join(), /GET http:.*models-cunet/);
  }
});

test("a cancel ends the wait for another attempt", async () => {
  const cancel = new AbortController();
  const busy = Object.assign(new Error("busy"), { status: 429, retryAfter: "60" });
  const watcher = { signal: cancel.signal, onRetry: () => setImmediate(() => cancel.abort()) };
  await assert.rejects(
    withRetries(() => Promise.reject(busy), watcher),
    { name: "AbortError" },
  );
});

test("each of a host's addresses gets seconds to answer, and a failure names them all", async (t) => {
  const { port } = new URL(await unusedAddress());
  const addresses = [
    { address: "::ffff:127.0.0.1", family: 6 },
    { address: "127.0.0.1", family: 4 },
  ];
  t.mock.method(dns, "lookup", (_host: string, _options: object, found: CallableFunction) =>
    setImmediate(() => found(null, addresses)),
  );
  const connect = t.mock.method(net, "connect");
  const failure = await receive(`http://localhost:${port}/`, { silenceSeconds: 8, maxBytes: 1 }).catch(
    messageOf,
  );
  assert.match(`${failure}`, /::ffff:127.0.0.1.*, connect ECONNREFUSED 127.0.0.1/);
  const [options] = connect.mock.calls[0]!.arguments as unknown as [net.TcpNetConnectOpts];
  assert.ok(options.autoSelectFamilyAttemptTimeout! >= 2000);
});

test("realesr-video's files come one by one, and not in their makers' large archive", () => {
  for (const { url, path, isArchived } of findModel("realesr-video")!.networks.flatMap(
    ({ files }) => files,
  )) {
    assert.deepEqual([url!.split("/").at(-1), isArchived], [path.split("/").at(-1), undefined]);
  }
});
