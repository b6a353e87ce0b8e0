import { skipUnless, testModel } from "../support/data.ts";
import { expect, png, test } from "./page-user.ts";

const skip = skipUnless(testModel("realcugan/models-se"), testModel("realesrgan"));

test("noise levels are named for what each model runs", async ({ user, page }, info) => {
  test.skip(!!skip, `${skip}`);
  await user.open({ model: "cugan" });
  await user.choose(await png("a.png"));
  const noise = user.field("Noise reduction");
  const levels = noise.locator("option");
  await expect(levels).toHaveText([
    "Automatic (−1 · Conservative)",
    "−1 · Conservative",
    "0 · None",
    "1 · Medium",
    "2 · High",
    "3 · Highest",
  ]);
  await page.screenshot({ path: info.outputPath("conservative.png") });
  await noise.selectOption("0");
  await user.upscale();
  await expect(user.fact("Noise reduction")).toHaveText("0 · None");

  // The level stays stored, and greyed out.
  await user.field("Model").selectOption("realesr-video");
  await user.upscale();
  await expect(user.fact("Noise reduction")).toHaveText("Set by the model");
  await expect(page.getByText("was ignored")).toHaveCount(0);

  await user.radio("Photo").check();
  await expect(levels).toHaveText([
    "Automatic (−1 · Weakest mix)",
    "−1 · Weakest mix",
    "0 · Mix",
    "1 · Mix",
    "2 · Mix",
    "3 · Strongest, stock model",
  ]);
});
