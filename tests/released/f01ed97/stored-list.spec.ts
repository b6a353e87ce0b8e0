import { expect, png, test } from "../../browser/page-user.ts";
import { pattern } from "../../support/pictures.ts";

const SETTINGS =
  '{"version":1,"kind":"art","model":"lite","noise":"auto","scale":2,"width":0,"height":0,"format":"png","quality":90,' +
  '"tta":1,"tile":"auto","threads":0,"backend":"auto","alpha":"network","edges":"extend","fit":"inside","frames":"all",' +
  '"metadata":"none","unit":"px","dpi":300,"names":"marked"}';
const keyAt = (scale: number) =>
  `{"model":"lite","scale":${scale},"noise":"auto","tta":1,"tile":"auto","backend":"auto","alpha":"network",` +
  '"edges":"extend","format":"png","frames":"all","metadata":"none"}';

test("f01ed97: stored pictures and results open whole", async ({ user, page }) => {
  const [original, double, triple] = await Promise.all(
    [1, 2, 3].map(async (scale) => (await png("", pattern(6 * scale, 4 * scale))).buffer),
  );
  await user.open(JSON.parse(SETTINGS));
  await page.evaluate(
    async ({ original, results }) => {
      const database = await new Promise<IDBDatabase>((resolve) => {
        const opening = indexedDB.open("kakudai-results-v1");
        opening.onupgradeneeded = () => opening.result.createObjectStore("records");
        opening.onsuccess = () => resolve(opening.result);
      });
      const transaction = database.transaction("records", "readwrite");
      const records = transaction.objectStore("records");
      const pictureId = "1798000000000.000-k3x9qa";
      records.put(
        { id: pictureId, file: new File([new Uint8Array(original)], "a.png"), path: "art/a.png" },
        pictureId,
      );
      for (const { scale, key, bytes } of results) {
        const id = `179800000${scale}000.000-p0w7zt`;
        const timings = { load: 1, decode: 1, prepare: 1, infer: 1, encode: 1, total: 5 };
        const ran = {
          model: "lite",
          passes: 1,
          noise: -1,
          backend: "engine",
          threads: 2,
          notices: [],
          timings,
        };
        const facts = { width: 6 * scale, height: 4 * scale, format: "png", frames: 1, ...ran };
        const file = new Blob([new Uint8Array(bytes)], { type: "image/png" });
        const result = {
          id,
          pictureId,
          key,
          facts,
          scale,
          notices: [],
          failedPages: [],
          file,
          isSaved: false,
        };
        records.put(result, `${pictureId}/${id}`);
        if (scale === 2) records.put(true, `${pictureId}/${id}/saved`);
      }
      await new Promise((resolve) => transaction.addEventListener("complete", resolve));
    },
    {
      original: [...original!],
      results: [double!, triple!].map((file, index) => ({
        scale: index + 2,
        key: keyAt(index + 2),
        bytes: [...file],
      })),
    },
  );
  await page.reload();
  await expect(page.getByTitle("art/a.png", { exact: true })).toContainText("Done, saved");
  expect(await user.save()).toEqual({ name: "a-upscaled.png", bytes: double });
  await user.radio("3×").check();
  await expect(page.getByTitle("art/a.png", { exact: true })).toContainText("Done · 18 × 12");
  expect((await user.save()).bytes).toEqual(triple);
  await user.radio("4×").check();
  expect(await user.result()).toMatchObject({ width: 24, height: 16 });
});
