import sharp from "sharp";
import { draw, maxDifference, pattern, pixelAt } from "../support/pictures.ts";
import { saveWithPillow } from "../support/pillow-save.ts";
import { expect, png, test, User, upload } from "./page-user.ts";

test("settings persist, and damaged or foreign ones give the defaults", async ({ user, page }) => {
  await user.open();
  await user.radio("3×").check();
  await user.field("Format").selectOption("webp");
  await page.reload();
  await expect(user.radio("3×")).toBeChecked();
  await expect(user.field("Format")).toHaveValue("webp");

  for (const stored of [
    "{broken",
    "null",
    '{"version":2,"scale":3,"format":"webp"}',
    '{"version":1,"scale":99,"format":"exe","kind":7,"model":{},"threads":1.5,"toString":1}',
  ]) {
    await page.evaluate((text) => localStorage.setItem("kakudai.settings", text), stored);
    await page.reload();
    await expect(user.radio("2×")).toBeChecked();
    await expect(user.field("Format")).toHaveValue("auto");
  }
});

test("a custom scale or target size gives the dimensions that it shows", async ({ user, page }) => {
  const type = async (label: string, value: string) => {
    await user.field(label).press("ControlOrMeta+A");
    await page.keyboard.type(`${value}\n`);
  };
  await user.open();
  await user.choose(await png("a.png", pattern(62, 40)));
  await user.radio("Custom").check();
  await type("Scale", "1.5");
  await expect(page.getByText("62 × 40 → 93 × 60")).toBeVisible();
  expect(await user.result()).toMatchObject({ width: 93, height: 60 });

  await type("Width", "80");
  await expect(page.getByText("62 × 40 → 80 × 52")).toBeVisible();
  expect(await user.result()).toMatchObject({ width: 80, height: 52 });

  await type("Width", "9000");
  await expect(page.getByText("32 times at most")).toBeVisible();
  await expect(user.button("Upscale")).toBeDisabled();
  await type("Scale", "500");
  await expect(user.field("Scale")).toHaveValue("32");
  await expect(user.field("Width")).toHaveValue("");
});

test("what cannot work cannot be picked", async ({ user }) => {
  await user.open({ noise: 3, tta: 8 });
  await user.choose(await png("tall.png", pattern(8, 8200)));
  await user.radio("Pixel art").check();
  await expect(user.field("Format").locator("[value=webp]")).toBeDisabled();
  await expect(user.field("Format").locator("[value=jpeg]")).toBeEnabled();
  for (const label of ["Noise reduction", "Extra passes (TTA)", "Back end"]) {
    await expect(user.field(label)).toBeDisabled();
  }
  await user.radio("1×").check();
  await user.field("Format").selectOption("webp");
  await expect(user.radio("2×")).toBeDisabled();
});

test("a HEIC in its original format has the limit of the JPEG that it becomes", async ({ user }) => {
  const { heic } = await saveWithPillow({ heic: [[pattern(300, 300)], "HEIF"] });
  await user.open({ kind: "pixels", scale: 32 });
  await user.choose(upload("a.heic", heic));
  await expect(user.field("Format").locator("[value=same]")).toBeDisabled();
  await expect(user.field("Format").locator("option:enabled")).toHaveText([
    "Automatic (PNG)",
    "PNG",
    "TIFF",
    "TGA",
  ]);
});

test("the advanced settings and the format reach the job", async ({ user }) => {
  const source = draw(24, 16, (x, y) => [...pixelAt(pattern(24, 16), x, y), x > y ? 230 : 60]);
  await user.open();
  await user.choose(await png("a.png", source));
  await user.unfold("Advanced");
  let last = await user.result();
  for (const [label, value] of [
    ["Transparency", "bicubic"],
    ["Edges", "wrap"],
    ["Extra passes (TTA)", "4"],
  ] as const) {
    await user.field(label).selectOption(value);
    const result = await user.result();
    expect(maxDifference(result, last), label).toBeGreaterThan(0);
    last = result;
  }

  await user.field("Threads").selectOption("1");
  await user.field("Back end").selectOption("ort-wasm");
  expect(maxDifference(await user.result(), last)).toBeLessThanOrEqual(1);
  await expect(user.fact("Threads")).toHaveText("1");
  await expect(user.fact("Back end")).toHaveText("CPU, ONNX Runtime");

  await user.field("Transparency").selectOption("drop");
  await user.field("Format").selectOption("webp");
  const sizes = [];
  for (const quality of ["20", "95"]) {
    await user.field("Quality").fill(quality);
    await user.upscale();
    const { bytes } = await user.save();
    expect(await sharp(bytes).metadata()).toMatchObject({ format: "webp", hasAlpha: false });
    sizes.push(bytes.length);
  }
  expect(sizes[0]).toBeLessThan(sizes[1]!);
});

test("a change in a second tab keeps what the first has saved", async ({ user, page, context }) => {
  await user.open();
  const other = new User(await context.newPage());
  await other.open();
  await page.bringToFront();
  await user.radio("3×").check();
  await other.page.bringToFront();
  await other.field("Format").selectOption("webp");
  await other.page.reload();
  await expect(other.radio("3×")).toBeChecked();
  await expect(other.field("Format")).toHaveValue("webp");
});

test("a size for print gives its pixels and resolution, cropped to fit, under the file's own name", async ({
  user,
  page,
}, info) => {
  await user.open();
  await user.choose(await png("wall.png", pattern(60, 40)));
  await user.radio("Custom").check();
  await user.field("Unit").selectOption("cm");
  for (const [label, value] of [
    ["Width", "2.55"],
    ["Height", "2.54"],
    ["DPI", "100"],
  ] as const) {
    await user.field(label).press("ControlOrMeta+A");
    await page.keyboard.type(`${value}\n`);
  }
  const captions = page.locator(".custom-size .caption");
  await expect(captions).toHaveText(["Scale", "Unit", "DPI", "Width", "Height", "Fit"]);
  for (const dpi of ["7", "72", "100"]) {
    await user.field("DPI").press("ControlOrMeta+A");
    await page.keyboard.type(`${dpi}\n`);
    await expect(user.field("Width")).toHaveValue("2.55");
  }
  await user.field("Fit").selectOption("cover");
  await expect(page.getByText("60 × 40 → 100 × 100")).toBeVisible();
  await user.upscale();
  await page.screenshot({ path: info.outputPath("print.png") });
  await user.unfold("Advanced");
  await user.field("File names").selectOption("kept");
  const { name, bytes } = await user.save();
  expect([name, await sharp(bytes).metadata()]).toMatchObject([
    "wall.png",
    { width: 100, height: 100, density: 100 },
  ]);
});
