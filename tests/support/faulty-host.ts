// A host in front of another server, which fails in the ways that a test asks for.
import { get, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./loopback.ts";
import type { Server } from "./server.ts";

/** Answers a request. `original` sets the true status and headers on the response, and gives the true body. */
export type Fault = (response: ServerResponse, original: () => Promise<Buffer>) => unknown;

export const neverAnswer: Fault = () => undefined;

export const refuse =
  (status: number): Fault =>
  (response) =>
    response.writeHead(status).end();

export const signInPage: Fault = (response) =>
  response.setHeader("Content-Type", "text/html").end("<!doctype html><title>Sign in</title>");

/** The connection stays open. */
export const sendHalf: Fault = async (response, original) => {
  const body = await original();
  response.write(body.subarray(0, body.length / 2));
};

/** Sends the body in even parts, one every tenth of a second. */
export const trickle =
  (seconds: number): Fault =>
  async (response, original) => {
    const body = await original();
    const step = Math.ceil(body.length / (10 * seconds));
    for (let start = 0; start < body.length && !response.destroyed; start += step) {
      response.write(body.subarray(start, start + step));
      await sleep(100);
    }
    response.end();
  };

export const passOn: Fault = async (response, original) => response.end(await original());

export interface FaultyHost extends Server {
  requests: string[];
  /** The paths of the requests that are neither answered in full nor given up by the browser. */
  unfinished(): string[];
  /** From now on, the requests whose path holds `part` meet this fault, and all others none. */
  fail(part: string | RegExp, fault: Fault): void;
  /** Requests that have stalled stay so. */
  heal(): void;
}

export async function startFaultyHost(origin: string): Promise<FaultyHost> {
  let faultFor = (_path: string) => passOn;
  const open = new Set<IncomingMessage>();
  const server = await listen(async (request, response) => {
    open.add(request);
    response.on("close", () => open.delete(request));
    const original = async () => {
      const answer = await new Promise<IncomingMessage>((resolve, reject) =>
        get(new URL(request.url!, origin), { headers: request.headers }, resolve).on("error", reject),
      );
      // The page tells serve.py by this header.
      response.writeHead(answer.statusCode!, { ...answer.headers, server: "another" });
      return buffer(answer);
    };
    try {
      await faultFor(request.url!)(response, original);
    } catch {
      response.destroy();
    }
  });
  return {
    ...server,
    unfinished: () => [...open].map(({ url }) => url!),
    fail(part, fault) {
      const matches = (path: string) => (typeof part === "string" ? path.includes(part) : part.test(path));
      faultFor = (path) => (matches(path) ? fault : passOn);
    },
    heal() {
      faultFor = () => passOn;
    },
  };
}
