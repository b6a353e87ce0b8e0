import { withSoftwareAdapter } from "./gpu-support.ts";
import { expect, png, test } from "./page-user.ts";

test.use(withSoftwareAdapter);

test("the page offers the GPU where there is one, and says which device ran", async ({
  user,
  page,
}, info) => {
  test.setTimeout(300_000);
  await user.open();
  await user.choose(await png("a.png"));
  await user.unfold("Advanced");
  await user.unfold("Details");
  await user.upscale();
  await expect(user.fact("Ran on")).toHaveText("CPU");
  await expect(user.fact("No GPU, because")).toHaveText(/is only software|too short/);
  await user.field("Back end").selectOption({ label: "GPU" });
  await user.button("Upscale").click();
  await expect(user.fact("Ran on")).toHaveText(
    info.project.name === "chromium" ? /swiftshader/i : /llvmpipe|^GPU$/,
    { timeout: 200_000 },
  );
  await expect(user.fact("No GPU, because")).toHaveCount(0);
  await user.fact("Ran on").scrollIntoViewIfNeeded();
  await page.screenshot({ path: info.outputPath("gpu.png") });
});

test("without an adapter, the page does not offer the GPU", async ({ user, page }) => {
  await page.addInitScript("if (globalThis.GPU) GPU.prototype.requestAdapter = async () => null;");
  await user.open();
  await user.choose(await png("a.png"));
  await user.unfold("Advanced");
  await user.upscale();
  const choices = user.field("Back end").locator("option:enabled");
  await expect(choices).toContainText(["CPU"]);
  await expect(choices.filter({ hasText: "GPU" })).toHaveCount(0);
});
