import { readFileSync } from "node:fs";
import { folderWith } from "../support/folders.ts";
import { decode, maxDifference } from "../support/pictures.ts";
import { startServer } from "../support/server.ts";
import { standIn, standIns } from "../support/stand-ins.ts";
import { expect, test, upload } from "./page-user.ts";

test("the page previews swin_unet on the engine, and saves the picture of one piece", async ({
  user,
  page,
}, info) => {
  test.skip(!!standIns.skip, `${standIns.skip}`);
  const server = await startServer([], {
    KAKUDAI_MODELS: folderWith({ "swin_unet/art/scale2x.onnx": standIn("art/scale2x") }),
  });
  try {
    await user.open({ model: "swin-art", backend: "engine", tile: 64 }, server.url);
    await user.unfold("Advanced");
    await expect(user.field("Back end")).toHaveValue("engine");
    await user.choose(upload("a.png", readFileSync(`${standIns.path}/input.png`)));
    await expect.poll(() => user.marks("preview")).toBeGreaterThan(0);
    const expected = await decode(`${standIns.path}/swin_unet/art/scale2x.expected.png`);
    expect(maxDifference(await user.result(), expected)).toBeLessThanOrEqual(1);
    await page.screenshot({ path: info.outputPath("swin.png") });
  } finally {
    await server.stop();
  }
});
