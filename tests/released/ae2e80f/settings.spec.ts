import sharp from "sharp";
import { expect, png, test } from "../../browser/page-user.ts";

const STORED =
  '{"version":1,"kind":"photo","model":"lite","noise":2,"scale":2,"width":60,"height":0,"format":"webp","quality":73,' +
  '"tta":2,"tile":128,"threads":1,"backend":"engine","alpha":"bicubic","edges":"wrap"}';

test("ae2e80f: stored settings open whole, and outlast a change", async ({ user, page }) => {
  await user.open(JSON.parse(STORED));
  const expectStored = async () => {
    await user.unfold("Advanced");
    await expect(user.radio("Photo")).toBeChecked();
    const shown = {
      Model: "lite",
      "Noise reduction": "2",
      Width: "60",
      Quality: "73",
      "Extra passes (TTA)": "2",
      Tile: "128",
      Threads: "1",
      "Back end": "engine",
      Transparency: "bicubic",
      Edges: "wrap",
    };
    for (const [label, value] of Object.entries(shown)) await expect(user.field(label)).toHaveValue(value);
  };
  await expectStored();
  await user.choose(await png("a.png"));
  await user.upscale();
  expect(await sharp((await user.save()).bytes).metadata()).toMatchObject({
    format: "webp",
    width: 60,
    height: 40,
  });

  await user.field("Format").selectOption("avif");
  await page.reload();
  await expect(user.field("Format")).toHaveValue("avif");
  await expectStored();
});
