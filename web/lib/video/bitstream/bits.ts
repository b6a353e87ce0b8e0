/** Reads the fields of a codec's header, and can replace some. Headers are short, so their bits are held as text. */
export class Bits {
  position = 0;
  #bits: string;

  constructor(bytes: Uint8Array) {
    this.#bits = Array.from(bytes, (byte) => bitsOf(byte, 8)).join("");
  }

  read(count: number): number {
    if (this.position + count > this.#bits.length) throw new RangeError("a header ends too early");
    this.position += count;
    return Number.parseInt(`0${this.#bits.slice(this.position - count, this.position)}`, 2);
  }

  /** An unsigned Exp-Golomb code. */
  golomb(): number {
    let zeros = 0;
    while (this.read(1) === 0) zeros++;
    return 2 ** zeros - 1 + this.read(zeros);
  }

  /** Replaces the bits from `start` up to the present position. */
  replaceFrom(start: number, bits: string): void {
    this.#bits = this.#bits.slice(0, start) + bits + this.#bits.slice(this.position);
  }

  bytes(): Uint8Array<ArrayBuffer> {
    return Uint8Array.from(this.#bits.match(/.{1,8}/g)!, (byte) => Number.parseInt(byte.padEnd(8, "0"), 2));
  }
}

export const bitsOf = (value: number, count: number) => value.toString(2).padStart(count, "0");
