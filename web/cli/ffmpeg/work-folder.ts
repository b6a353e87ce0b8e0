/** The hidden folder beside an output in which a video's finished parts wait, so that a stopped job can go on. */

import { createHash } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { writeAtomically } from "kakudai/node";
import type { PartSummary } from "../../lib/video/pipeline/parts.ts";
import { onDisk } from "../paths.ts";
import { pathForPrograms } from "./programs.ts";

/** Of the folder's layout. It is part of the folder's name, so that no other layout is ever read. */
const VERSION = 1;

const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

export class WorkFolder {
  readonly forPrograms: string;
  readonly #parent: string;
  /** Shared by the folders of all jobs for this output. */
  readonly #prefix: string;
  readonly #path: string;

  /** `job` is all that decides the parts' content. */
  constructor(parent: string, outputName: string, job: unknown) {
    this.#parent = parent;
    this.#prefix = `.kakudai-${digest(outputName)}-`;
    this.#path = `${parent}/${this.#prefix}${digest(JSON.stringify(job))}.parts-v${VERSION}`;
    this.forPrograms = pathForPrograms(this.#path);
  }

  pathOf(name: string): Buffer {
    return onDisk(`${this.#path}/${name}`);
  }

  partName = (index: number) => `${index}.part`;
  /** A killed command's encoder may still be writing, and so may another command. */
  unfinishedName = (name: number | string) => `${name}-${process.pid}.unfinished`;

  /** Makes the folder if need be, and gives the parts that it has, as far as each goes on from the one before. */
  async open(): Promise<PartSummary[]> {
    await mkdir(onDisk(this.#path), { recursive: true, mode: 0o700 });
    const names = new Set(await readdir(onDisk(this.#path)));
    const parts: PartSummary[] = [];
    while (names.has(`${parts.length}.json`) && names.has(this.partName(parts.length))) {
      const part: PartSummary = JSON.parse(await readFile(this.pathOf(`${parts.length}.json`), "utf8"));
      if (part.start !== (parts.at(-1)?.next ?? part.start)) break;
      parts.push(part);
    }
    return parts;
  }

  /** Gives a file that ffmpeg has written its lasting name, once a power cut can no longer shorten it. */
  async settle(name: number | string, destination: Buffer): Promise<void> {
    const unfinished = this.pathOf(this.unfinishedName(name));
    const file = await open(unfinished, "r+");
    await file.sync().finally(() => file.close());
    await rename(unfinished, destination);
  }

  async keep(index: number, summary: PartSummary): Promise<void> {
    await rm(this.pathOf(`${index}.json`), { force: true });
    await this.settle(index, this.pathOf(this.partName(index)));
    await writeAtomically(this.pathOf(`${index}.json`), JSON.stringify(summary));
  }

  write(name: string, content: string): Promise<void> {
    return writeFile(this.pathOf(name), content);
  }

  remove(): Promise<void> {
    return rm(onDisk(this.#path), { recursive: true, force: true, maxRetries: 3 });
  }

  /** With those of jobs for the same output that were given up for other settings. */
  async removeAll(): Promise<void> {
    for (const name of await readdir(onDisk(this.#parent))) {
      if (name.startsWith(this.#prefix))
        await rm(onDisk(`${this.#parent}/${name}`), { recursive: true, force: true });
    }
  }
}
