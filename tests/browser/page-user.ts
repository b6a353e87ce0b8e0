// Drives the page as a user does. Every test also fails on an uncaught error or a request to another origin.
import { statSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import { test as base } from "../support/browsers.ts";
import { filesUnder } from "../support/folders.ts";
import { decode, encodePng, type Pixels, pattern } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";

export { expect };

const firefoxDownloads = scratchFolder();

export interface Upload {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

export const upload = (name: string, bytes: Uint8Array | string): Upload => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(bytes),
});

export const png = async (name: string, pixels = pattern(24, 16)) => upload(name, await encodePng(pixels));

export const smallPng = (name: string) => png(name, pattern(6, 4));

/** With `SLOW` settings, this takes far longer than any test waits for it. */
export const largePng = (name: string) => png(name, pattern(900, 700));
export const SLOW = { tta: 8, scale: 4 };

export class User {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  /** Opens the page with these settings stored, once: a reload keeps what the page has stored since. */
  async open(settings: object = {}, url = "./") {
    const stored = JSON.stringify({ version: 1, model: "lite", ...settings });
    await this.page.addInitScript((text) => {
      if (location.protocol === "http:") localStorage["kakudai.settings"] ??= text;
    }, stored);
    await this.page.goto(url);
    await expect(this.page.locator(".threads")).not.toBeEmpty();
  }

  button = (name: string) => this.page.getByRole("button", { name });
  field = (label: string) => this.page.getByLabel(label, { exact: true });
  radio = (name: string) => this.page.getByRole("radio", { name, exact: true });
  link = (name = "Download") => this.page.getByRole("link", { name });
  unfold = (summary: string) => this.page.getByText(summary, { exact: true }).click();
  choose = (...files: Upload[]) => this.page.getByLabel("Pictures").setInputFiles(files);
  states = () => this.page.locator(".queue .state");
  fact = (name: string) => this.page.locator(`dt:text-is("${name}") + dd`);

  marks(name: string) {
    return this.page.evaluate((name) => performance.getEntriesByName(`kakudai:${name}`).length, name);
  }

  /** Activates a control, and returns the file that the browser then saves. */
  async save(control: Locator = this.link(), activate = () => control.click()) {
    if (this.page.context().browser()!.browserType().name() === "firefox")
      return this.#saveInFirefox(activate);
    const [download] = await Promise.all([this.page.waitForEvent("download"), activate()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Firefox's driver does not report the download of a blob, so this watches the folder that it lands in. */
  async #saveInFirefox(activate: () => Promise<void>) {
    await activate();
    const finished = () => {
      const names = filesUnder(firefoxDownloads);
      return (
        names.length === 1 &&
        !names[0]!.endsWith(".part") &&
        statSync(join(firefoxDownloads, names[0]!)).size > 0
      );
    };
    await expect.poll(finished, { intervals: [50] }).toBe(true);
    const name = filesUnder(firefoxDownloads)[0]!;
    const bytes = await readFile(join(firefoxDownloads, name));
    await rm(join(firefoxDownloads, name));
    return { name, bytes };
  }

  /** Firefox's driver does not count clicks, so the second goes by script to what is then under the pointer. */
  async doubleClick(control: Locator) {
    if (this.page.context().browser()!.browserType().name() !== "firefox") return control.dblclick();
    const { x, y, width, height } = (await control.boundingBox())!;
    await control.click();
    await this.page.evaluate(
      ([x, y]) => {
        const second = new MouseEvent("click", { detail: 2, bubbles: true });
        document.elementFromPoint(x, y)!.dispatchEvent(second);
      },
      [x + width / 2, y + height / 2] as const,
    );
  }

  /** Presses Upscale, and waits for the end of the whole queue. */
  async upscale() {
    await this.button("Upscale").click();
    await expect(this.button("Upscale")).toBeVisible();
  }

  status = () => this.page.getByRole("status");
  asksBeforeLeaving = () =>
    this.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

  savedWidth = async () => (await decode((await this.save()).bytes)).width;
  names = () => this.page.locator(".queue .name");

  /** The records in the list's storage. */
  storedCount() {
    return this.page.evaluate(
      () =>
        new Promise<number>((resolve) => {
          indexedDB.open("kakudai-results-v1").onsuccess = ({ target }) => {
            const database = (target as IDBOpenDBRequest).result;
            const counting = database.transaction("records").objectStore("records").count();
            counting.onsuccess = () => resolve(counting.result);
            database.close();
          };
        }),
    );
  }

  /** The same page in another tab of this browser. */
  async openTab(): Promise<User> {
    const other = new User(await this.page.context().newPage());
    await other.open({}, this.page.url());
    return other;
  }

  async result(): Promise<Pixels> {
    await this.upscale();
    return decode((await this.save()).bytes);
  }

  /** What is on the screen at a point of an element, given in fractions of its size. */
  async colourAt(element: Locator, across: number, down: number) {
    const { x, y, width, height } = (await element.boundingBox())!;
    const clip = { x: x + across * width, y: y + down * height, width: 1, height: 1 };
    return [...(await decode(await this.page.screenshot({ clip }))).data.slice(0, 3)];
  }
}

export const test = base.extend<{ user: User }>({
  serviceWorkers: "block",
  launchOptions: [
    ({ launchOptions, browserName }, use) =>
      use({ ...launchOptions, ...(browserName === "firefox" && { downloadsPath: firefoxDownloads }) }),
    { scope: "worker" },
  ],
  user: async ({ page }, use) => {
    const faults: string[] = [];
    const origins = new Set<string>();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") faults.push(`A dialog opened: ${dialog.message()}`);
      return dialog.accept();
    });
    page.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await use(new User(page));
    // In Firefox, the driver adds a style element of its own for each screenshot.
    expect(faults.filter((fault) => !fault.includes("(style-src-elem)"))).toEqual([]);
    origins.delete(new URL(page.url()).origin);
    expect([...origins]).toEqual([]);
  },
});
