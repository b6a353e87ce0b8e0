import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener, request as send } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import type { TestContext } from "node:test";
import { scratchFolder } from "./scratch.ts";

/** For a child's environment, so that the machine's own proxy plays no part. */
export const NO_PROXIES = Object.fromEntries(
  ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]
    .flatMap((name) => [name, name.toUpperCase()])
    .map((name) => [name, ""]),
);

/** Gives its host and port. */
async function serveDuring(t: TestContext, server: ReturnType<typeof createServer>): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * A company's proxy on loopback, which leads to `origin` whatever it is asked for. It records each request as
 * "METHOD target credentials". With `refusal`, it answers every wish for a tunnel with that status.
 */
export async function startProxy(t: TestContext, origin: string, refusal?: number) {
  const { port } = new URL(origin);
  const requests: string[] = [];
  const record = ({ method, url, headers }: IncomingMessage) =>
    requests.push(`${method} ${url} ${atob(headers["proxy-authorization"]?.split(" ")[1] ?? "")}`.trim());
  const server = createServer((request, response) => {
    record(request);
    send({ host: "127.0.0.1", port, path: new URL(request.url!).pathname }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    ).end();
  }).on("connect", (request, client) => {
    record(request);
    if (refusal) return void client.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(Number(port), "127.0.0.1"), client, () => undefined);
  });
  return { host: await serveDuring(t, server), requests };
}

/** An HTTPS server on loopback, and the variables under which Node and curl trust it. */
export async function listenSecurely(t: TestContext, respond: RequestListener) {
  const cwd = scratchFolder();
  const command =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert " +
    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", command.split(" "), { cwd, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const host = await serveDuring(t, createSecureServer({ key, cert }, respond));
  const trust = { NODE_EXTRA_CA_CERTS: join(cwd, "cert"), CURL_CA_BUNDLE: join(cwd, "cert") };
  return { url: `https://${host}/`, trust };
}
