import type { GpuCapacity } from "../../core/core.ts";

const MEBIBYTE = 2 ** 20;

/**
 * The download holds an automatic tile's output at 4×, and the strips two of swin_unet's tallest halos as float32. A tile that
 * needs more of anything is run in pieces.
 */
export function capacityOf(arenaMebibytes: number): GpuCapacity {
  const arena = arenaMebibytes * MEBIBYTE;
  return {
    arena,
    strips: (arena / 4) * 3,
    upload: Math.max(arena / 16, 4 * MEBIBYTE),
    download: (arena / 32) * 5,
    scratch: arena / 4,
  };
}

/** For a device that has not yet shown that it works. */
export const TEST_CAPACITY = capacityOf(32);

/** 128 MiB is the largest binding within WebGPU's default limits. A phone's GPU shares its little memory. */
export function jobCapacity(): GpuCapacity {
  const { deviceMemory = 8, userAgent = "" } = (globalThis.navigator ?? {}) as Navigator & {
    deviceMemory?: number;
  };
  return capacityOf(deviceMemory <= 4 || /Mobi|Android/.test(userAgent) ? 64 : 128);
}
