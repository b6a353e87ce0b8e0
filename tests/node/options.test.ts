// Everything that lists options keeps to their one table.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Option, upscaleOptions } from "kakudai";
import { runCommand } from "../support/command.ts";
import { root } from "../support/data.ts";

const options = Object.entries<Option<unknown>>(upscaleOptions);
const read = (page: string) => readFileSync(join(root, "docs", page), "utf8");

test("an option takes its default, its choices and the ends of its range, and nothing beyond", () => {
  for (const [name, { accepts, choices = [], range, ...option }] of options) {
    const ends = range ? [range.min, range.max].filter(Number.isFinite) : [];
    for (const value of [...choices, ...ends]) assert.ok(accepts(value), `${name}: ${value}`);
    if ("default" in option)
      assert.equal(option.default, range ? range.max : choices[0], `${name}: the page takes that for it`);
    for (const value of [null, "something", Number.NaN, ...(range ? [range.min - 1, range.max + 1] : [])]) {
      assert.ok(!accepts(value), `${name}: ${value}`);
    }
  }
});

test("the manual and the command's help name every option", async () => {
  const help = String((await runCommand("--help")).stdout);
  for (const [name, { flag }] of options) {
    assert.match(read("api.md"), new RegExp(`^\\| [^|]*\`${name}\``, "m"));
    if (!flag) continue;
    const spelling = `${flag.short ? `-${flag.short}, ` : ""}--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    for (const text of [help, read("command.md")]) assert.match(text, RegExp(`${spelling}[ \`]`));
  }
});
