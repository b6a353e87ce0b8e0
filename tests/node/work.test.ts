// What can be counted without a clock. A rise here is a slowdown; lower the ceiling when it falls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { testModel } from "../support/data.ts";
import { draw, encodePng, type Pixels } from "../support/pictures.ts";
import { withUpscaler } from "../support/upscaler.ts";

const busy = (x: number, y: number) => [(x * 7) % 256, (y * 5) % 256, (x + y) % 256];

async function multiplyAddsPerPixel(model: "lite" | "cunet", picture: Pixels): Promise<number> {
  let count = 0;
  await withUpscaler({}, async (upscaler) => {
    await upscaler.upscale(await encodePng(picture), { model });
    count = (await upscaler.diagnose()).engine.multiplyAdds;
  });
  return count / picture.width / picture.height;
}

function assertJustUnder(count: number, ceiling: number): void {
  assert(count <= ceiling && count > 0.9 * ceiling, `${count} multiply-adds a pixel, against ${ceiling}`);
}

test("lite issues no more multiply-adds than it used to", async () => {
  assertJustUnder(await multiplyAddsPerPixel("lite", draw(640, 480, busy)), 18_500);
});

test(
  "cunet issues no more multiply-adds than it used to, sampling included",
  testModel("waifu2x/models-cunet"),
  async () => {
    assertJustUnder(await multiplyAddsPerPixel("cunet", draw(400, 300, busy)), 248_000);
    assertJustUnder(await multiplyAddsPerPixel("cunet", draw(640, 480, busy)), 236_000);
  },
);

test("a picture that is half blank costs little more than half", async () => {
  const half = draw(640, 480, (x, y) => (x < 320 ? [255, 255, 255] : busy(x, y)));
  assertJustUnder(await multiplyAddsPerPixel("lite", half), 9_700);
});
