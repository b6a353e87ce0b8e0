import sharp from "sharp";
import { entriesOf, zipOf } from "../support/archives.ts";
import { tintingCheckpoint } from "../support/checkpoints.ts";
import { testModel } from "../support/data.ts";
import { draw, pattern, pixelAt, toSharp } from "../support/pictures.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

const grey = () =>
  png(
    "a.png",
    draw(48, 32, () => [100, 100, 100]),
  );
const levelOf = async (user: User) => pixelAt(await user.result(), 5, 5)[0];

async function addModel(user: User, name: string, scale: number, levels: number) {
  await user.field("Use your own network").setInputFiles(upload(name, tintingCheckpoint(scale, levels)));
  await expect(user.radio(`${scale}×`)).toBeChecked();
}

test("the strength changes the preview with no new run, and the result follows", async ({
  user,
  page,
}, info) => {
  await user.open({ scale: 3 });
  await expect(user.field("Strength")).toBeHidden();
  await user.unfold("Advanced");
  await addModel(user, "bright.pth", 2, 80);
  await user.choose(await grey());
  const shown = async () => (await user.colourAt(page.getByAltText("Preview"), 0.8, 0.5))[0]!;
  await expect.poll(shown).toBe(180);
  const previews = await user.marks("preview");
  await user.field("Strength").fill("25");
  await expect.poll(async () => Math.abs((await shown()) - 120)).toBeLessThanOrEqual(1);
  await page.screenshot({ path: info.outputPath("strength.png") });
  expect(await levelOf(user)).toBe(120);
  expect(await user.marks("preview")).toBe(previews);

  await page.reload();
  await expect(user.field("Strength")).toHaveValue("25");
  await user.field("Strength").fill("100");
  await expect(user.status()).toContainText("Strength: 25%");
  expect(await levelOf(user)).toBe(180);
});

test("an inventive model keeps the original's colours, unless the user says otherwise", async ({ user }) => {
  test.skip(!!testModel("realesrgan").skip, `${testModel("realesrgan").skip}`);
  await user.open({ model: "realesr-video" });
  await user.choose(
    await png(
      "a.png",
      draw(24, 24, () => [128, 128, 128]),
    ),
  );
  const errorOf = async () => Math.max(...(await user.result()).data.map((level) => Math.abs(level - 128)));
  expect(await errorOf()).toBe(0);
  await user.unfold("Advanced");
  await user.field("Colours").selectOption("model");
  expect(await errorOf()).toBeGreaterThan(1);
});

test("a model can clean up first, until it is removed", async ({ user }) => {
  await user.open();
  await user.unfold("Advanced");
  await addModel(user, "clean.pth", 1, 7);
  await addModel(user, "large.pth", 2, 20);
  await user.choose(await grey());
  await user.field("Clean up first with").selectOption({ label: "clean.pth" });
  expect(await levelOf(user)).toBe(127);
  await expect(user.fact("Model")).toHaveText("clean.pth → large.pth");
  await user.button("Remove clean.pth").click();
  await expect(user.field("Clean up first with")).toHaveValue("");
  expect(await levelOf(user)).toBe(120);
});

test("an e-reader's book gets grey pages and a colour cover, and a picture beside it is not touched", async ({
  user,
  page,
}, info) => {
  const jpeg = (width: number, height: number) => toSharp(pattern(width, height)).jpeg().toBuffer();
  const large = await jpeg(40, 1100);
  const book = zipOf([
    ["1.jpg", await jpeg(80, 512)],
    ["2.jpg", await jpeg(40, 512)],
    ["3.jpg", large],
  ]);
  await user.open({ model: "tiny" });
  await user.choose(await png("a.png"));
  await expect(user.field("E-reader")).toBeHidden();
  const picture = await user.result();
  await user.choose(upload("book.cbz", book));
  await user.names().getByText("book.cbz").click();
  await user.field("E-reader").selectOption("1024");
  await expect(user.radio("2×")).toBeHidden();
  await expect(user.states().first()).toContainText("Done");
  await user.upscale();
  const entries = entriesOf((await user.save()).bytes);
  await page.screenshot({ path: info.outputPath("reader.png") });
  expect(entries.map(([name]) => name)).toEqual(["1.jpg", "2.png", "3.jpg"]);
  expect(await sharp(entries[0]![1]).metadata()).toMatchObject({ height: 1024, channels: 3 });
  expect(await sharp(entries[1]![1]).metadata()).toMatchObject({
    height: 1024,
    channels: 1,
    bitsPerSample: 4,
  });
  expect(entries[2]![1].equals(large)).toBe(true);
  await user.names().getByText("a.png").click();
  expect(await user.savedWidth()).toBe(picture.width);
});

test("a texture can keep the colours under its alpha, and be saved as TGA", async ({ user, page }) => {
  await user.open({ format: "tga" });
  await user.unfold("Advanced");
  await user.field("Transparency").selectOption("separate");
  await user.field("Edges").selectOption("wrap-x");
  await user.choose(
    await png(
      "a.png",
      draw(24, 48, (_, y) => (y < 40 ? [200, 90, 30, 0] : [0, 0, 0, 255])),
    ),
  );
  await user.upscale();
  const { name, bytes } = await user.save();
  expect(name).toBe("a-upscaled.tga");
  for (const [at, level] of [30, 90, 200, 0].entries())
    expect(Math.abs(bytes[18 + at]! - level)).toBeLessThanOrEqual(2);
  await expect(page.getByAltText("The result")).toBeVisible();
});

test("upscalePixels takes a VideoFrame", async ({ user, page }) => {
  await user.open();
  const result = await page.evaluate(async (address) => {
    const upscaler = await (await import(address)).createUpscaler();
    const init = { format: "RGBA", codedWidth: 2, codedHeight: 1, timestamp: 0 } as const;
    const frame = new VideoFrame(Uint8Array.of(200, 90, 30, 255, 1, 2, 3, 255), init);
    const making = upscaler.upscalePixels(frame, { model: "nearest" });
    frame.close();
    const { width, height, data } = await making;
    return [width, height, ...data.slice(4, 12)];
  }, "/lib/kakudai.js");
  expect(result).toEqual([4, 2, 200, 90, 30, 255, 1, 2, 3, 255]);
});
