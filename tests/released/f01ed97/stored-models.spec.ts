import { expect, test as onPage, png } from "../../browser/page-user.ts";
import { test as inLibrary } from "../../support/library-site.ts";
import { pattern } from "../../support/pictures.ts";
import { userNetwork } from "../../support/user-networks.ts";

const DOUBLER = "7767517\n2 2\nInput in 0 1 x\nInterp up 1 1 x y 0=1 1=2.0 2=2.0\n";
const SWIN = "models/swin_unet/art/scale2x.onnx";
const ONNX_NAME = '"私の" 100%.onnx';

onPage("f01ed97: own models open with their names and traits", async ({ user, page }) => {
  await user.open();
  const models = [
    { files: [{ name: ONNX_NAME, bytes: [...userNetwork().onnx] }], traits: { range: 1, order: "bgr" } },
    {
      files: [
        { name: "twice.param", bytes: [...Buffer.from(DOUBLER)] },
        { name: "twice.bin", bytes: [] },
      ],
      traits: {},
    },
  ];
  await page.evaluate(async (models) => {
    const ids: string[] = [];
    for (const { traits, ...model } of models) {
      const files = model.files.map(
        ({ name, bytes }) => new File([new Uint8Array(bytes)], name, { lastModified: 1798000000000 }),
      );
      const id = `own-${encodeURIComponent(files.map(({ name, size, lastModified }) => [name, size, lastModified]).join())}`;
      const form = new FormData();
      form.set("about", JSON.stringify({ id, traits, names: files.map(({ name }) => name) }));
      for (const file of files) form.append("file", file);
      await (await caches.open("kakudai-own-models-v1")).put(
        `${location.origin}/own-models/${id}`,
        new Response(form),
      );
      ids.push(id);
    }
    localStorage["kakudai.settings"] = JSON.stringify({ version: 1, model: ids[0] });
  }, models);
  await page.reload();

  await expect(user.field("Model").locator("option:checked")).toHaveText(ONNX_NAME);
  await user.unfold("Advanced");
  await expect(user.field("Its colour order")).toHaveValue("bgr");
  await user.choose(await png("a.png", pattern(6, 4)));
  expect(await user.result()).toMatchObject({ width: 12, height: 8 });
  await expect(user.fact("Model")).toHaveText(ONNX_NAME);

  await user.field("Model").selectOption({ label: "twice.param" });
  expect(await user.result()).toMatchObject({ width: 12, height: 8 });
  await expect(user.fact("Model")).toHaveText("twice.param");
});

inLibrary(
  "f01ed97: a swin file of no pinned digest runs when the server no longer has it",
  async ({ site, page }) => {
    const model = userNetwork();
    site.overrides.set(SWIN, (_, response) => response.writeHead(404).end());
    await site.start();
    await page.evaluate(
      async ({ path, bytes }) => {
        const url = new URL(path, location.href).href;
        await (await caches.open("kakudai-unpinned-models-v1")).put(url, new Response(new Uint8Array(bytes)));
      },
      { path: SWIN, bytes: [...model.onnx] },
    );
    await site.start();
    expect(await page.evaluate(() => upscaler.models())).toContainEqual(
      expect.objectContaining({ name: "swin-art", installed: true, keptNoiseLevels: [-1] }),
    );
    const kept = await site.upscale({ model: "swin-art", noise: -1 });
    expect(kept).toMatchObject({ model: "swin-art", width: 80, height: 60 });

    // The same network, served afresh, gives the same picture.
    await page.evaluate(() => caches.delete("kakudai-unpinned-models-v1"));
    site.overrides.set(SWIN, (_, response) => response.end(model.onnx));
    await site.start();
    expect((await site.upscale({ model: "swin-art", noise: -1 })).file).toEqual(kept.file);
  },
);
