// The page in Safari's engine, through WebKitGTK's own WebDriver.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { findOnPath } from "../../wasm/toolchain/system.mjs";
import { unusedAddress } from "../support/loopback.ts";
import { decode, pattern, psnr, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";

const skip =
  !(findOnPath("WebKitWebDriver") && findOnPath("xvfb-run")) && "needs WebKitWebDriver and xvfb-run";

/** Opens the page, and gives the means to run an async function's source in it. */
async function openInWebKit(t: TestContext, url: string, env: NodeJS.ProcessEnv) {
  const address = await unusedAddress();
  const home = scratchFolder();
  const driver = spawn(
    "xvfb-run",
    ["--auto-servernum", "WebKitWebDriver", `--port=${new URL(address).port}`],
    {
      env: { ...process.env, XDG_CACHE_HOME: home, XDG_DATA_HOME: home, ...env },
      detached: true,
      stdio: "ignore",
    },
  );
  t.after(() => process.kill(-driver.pid!));
  const send = async (path: string, body: object) => {
    const { value } = await (
      await fetch(address + path, { method: "POST", body: JSON.stringify(body) })
    ).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message}`);
    return value;
  };
  for (let tries = 0; tries < 300 && !(await fetch(`${address}status`).catch(() => undefined)); tries++)
    await sleep(100);
  const { sessionId } = await send("session", {
    capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } },
  });
  await send(`session/${sessionId}/url`, { url });
  return (source: string, ...args: unknown[]) =>
    send(`session/${sessionId}/execute/sync`, { script: `return (${source})(...arguments)`, args });
}

const USE_THE_PAGE = `async (bytes) => {
  const until = async (find) => { while (!find()) await new Promise((resolve) => setTimeout(resolve, 50)); return find(); };
  const fact = (name) => [...document.querySelectorAll("dt")].find((term) => term.textContent === name)?.nextSibling.textContent;
  await until(() => fact("Build"));
  const input = document.getElementById("pictures");
  Object.defineProperty(input, "files", { value: [new File([new Uint8Array(bytes)], "a.webp")] }).dispatchEvent(new Event("change"));
  await until(() => document.querySelector("img[alt=Preview], [role=alert]"));
  const blobs = new Map();
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => { const url = createObjectURL(blob); blobs.set(url, blob); return url; };
  document.querySelector(".actions .large").click();
  const link = await until(() => document.querySelector(".actions a[download], [role=alert]"));
  const file = [...new Uint8Array(await blobs.get(link.href)?.arrayBuffer())];
  return { said: link.textContent, build: fact("Build"), notes: document.querySelector(".notes").textContent, file };
}`;

for (const [name, env, build, notes] of [
  ["without shared memory, on one thread", {}, /^One thread/, /no shared memory/],
  ["with shared memory, on threads", { JSC_useSharedArrayBuffer: "1" }, /^Threads/, /^$/],
] as const) {
  test(`WebKit upscales ${name}`, { skip }, async (t) => {
    const server = await startServer([], { KAKUDAI_MODELS: scratchFolder() });
    t.after(server.stop);
    const run = await openInWebKit(t, server.url, env);
    const picture = pattern(48, 40);
    const seen = await run(USE_THE_PAGE, [...(await toSharp(picture).webp({ lossless: true }).toBuffer())]);
    assert.equal(seen.said, "Download");
    assert.match(seen.build, build);
    assert.match(seen.notes, notes);
    const halved = await toSharp(await decode(new Uint8Array(seen.file)))
      .resize(48, 40)
      .png()
      .toBuffer();
    assert.ok(psnr(await decode(halved), picture) > 25);
  });
}
