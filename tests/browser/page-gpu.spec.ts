import { withSwiftShader } from "./gpu-support.ts";
import { expect, png, test } from "./page-user.ts";

test.use(withSwiftShader);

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
  const choice = user.field("Back end").locator("option", { hasText: /^GPU$/ });
  if (!(await page.evaluate(async () => !!(await navigator.gpu?.requestAdapter())))) {
    await expect(choice.and(page.locator(":enabled"))).toHaveCount(0);
    return;
  }
  await user.field("Back end").selectOption({ label: "GPU" });
  await user.button("Upscale").click();
  await expect(user.fact("Ran on")).toHaveText(/swiftshader/i, { timeout: 200_000 });
  await user.fact("Ran on").scrollIntoViewIfNeeded();
  await page.screenshot({ path: info.outputPath("gpu.png") });
});
