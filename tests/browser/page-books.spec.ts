// Archives on the page, and how a browser lays out an EPUB whose pictures were enlarged.
import { extname } from "node:path";
import type { Page } from "@playwright/test";
import sharp from "sharp";
import { apng } from "../support/animations.ts";
import { entriesOf, zipOf } from "../support/archives.ts";
import { epubOf, xhtml } from "../support/epubs.ts";
import { draw, encodePng, pattern } from "../support/pictures.ts";
import { expect, test, upload } from "./page-user.ts";

test("a ZIP named .cbr opens and keeps its pages' frames, and a RAR is refused", async ({ user, page }) => {
  const frames = [20, 120].map((red) => draw(40, 30, () => [red, 60, 90]));
  const scan = sharp(await Promise.all(frames.map(encodePng)), { join: { animated: true } });
  const book = zipOf([
    ["1.png", apng(frames)],
    ["2.tif", await scan.tiff().toBuffer()],
  ]);
  await user.open({ kind: "pixels" });
  await user.choose(upload("book.cbr", book));
  await user.upscale();
  const { name, bytes } = await user.save();
  const entries = new Map(entriesOf(bytes));
  expect([name, ...entries.keys()]).toEqual(["book-upscaled.cbr", "1.png", "2.tif"]);
  expect(entries.get("1.png")!.includes("acTL")).toBe(true);
  expect(await sharp(entries.get("2.tif")).metadata()).toMatchObject({ width: 80, pages: 2 });

  await user.choose(upload("other.cbz", Buffer.from(`Rar!\x1a\x07\0${"\0".repeat(99)}`)));
  await expect(page.getByText("This is a RAR archive").first()).toBeVisible();
});

/** The boxes of the pictures in each of a book's documents, and the sizes at which backgrounds are drawn. */
async function layoutOf(reader: Page, epub: Uint8Array, origin: string): Promise<string[]> {
  const files = new Map(entriesOf(epub));
  const types: Record<string, string> = { ".xhtml": "application/xhtml+xml", ".css": "text/css" };
  await reader.route(`${origin}/**`, (route) => {
    const path = unescape(new URL(route.request().url()).pathname.slice(1));
    return route.fulfill({ body: files.get(path), contentType: types[extname(path)] ?? "image/png" });
  });
  const layout: string[] = [];
  for (const path of [...files.keys()].filter((name) => name.endsWith(".xhtml"))) {
    await reader.goto(`${origin}/${path}`);
    const boxes = await reader.locator("img, image, div").evaluateAll((elements) =>
      Promise.all(
        elements.map(async (element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          const { backgroundImage, backgroundSize } = getComputedStyle(element);
          const box = [x, y, width, height].map(Math.round);
          if (backgroundImage === "none" || backgroundSize !== "auto") return `${box} ${backgroundSize}`;
          const background = Object.assign(new Image(), { src: backgroundImage.slice(5, -2) });
          await background.decode();
          return `${box} ${background.width}px ${background.height}px`;
        }),
      ),
    );
    layout.push(...boxes);
  }
  return layout;
}

test("an EPUB is laid out as before, on fixed pages too", async ({ user, page }, info) => {
  const src = "../art/%E7%B5%B5%201.png";
  const body = `
    <img src="${src}"/><img src='${src}' style="margin: 3px;" width="20"/>
    <img class="wide" src="${src}"/><img class="tall" src="${src}"/>
    <p><img class="fit" src="${src}"/><img id="free" src="${src}" width="20" height="20"/></p>
    <svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 90 90" width="90">
      <image xlink:href="${src}"/><image xlink:href="${src}" width="30" height="20"/>
    </svg>
    <div class="paper">a</div><div class="whole">b</div><div class="own">c</div>
    <div style="background-image: url('${src}')">d</div>`;
  const head = `<link rel="stylesheet" href="../a.css"/><style>.own { background: url(${src}) }</style>`;
  const original = epubOf({
    "a.css": `.wide { width: 10%; padding: 4px; box-sizing: border-box } .tall { height: 90px } p > .fit { max-width: 50px; max-height: 25px }
      #free { width: auto; height: auto } .paper { background: url("art/絵 1.png") no-repeat; }
      .whole { background: url("art/絵 1.png") center / contain }`,
    "text/flowing.xhtml": xhtml(head, body),
    "text/fixed.xhtml": xhtml(`<meta name="viewport" content="width=600, height=800"/>${head}`, body),
    "art/絵 1.png": await encodePng(pattern(60, 40)),
  });
  await user.open({ kind: "pixels", format: "webp" });
  await user.choose(upload("book.epub", original));
  await user.upscale();
  const { name, bytes } = await user.save();
  expect(name).toBe("book-upscaled.epub");
  expect(await sharp(entriesOf(bytes).at(-1)![1]).metadata()).toMatchObject({ format: "png", width: 120 });

  const reader = await (await page.context().browser()!.newContext()).newPage();
  const before = await layoutOf(reader, original, "http://before.localhost");
  expect(before[0]).toMatch(/,60,40 /);
  expect(await layoutOf(reader, bytes, "http://after.localhost")).toEqual(before);
  await reader.screenshot({ path: info.outputPath("fixed.png") });
  await reader.context().close();
});
