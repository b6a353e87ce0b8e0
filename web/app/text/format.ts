import type { Size } from "kakudai";
import { language } from "./text.ts";

function unit(name: string, maximumFractionDigits = 0, unitDisplay: "short" | "long" = "short") {
  return new Intl.NumberFormat(language, { style: "unit", unit: name, unitDisplay, maximumFractionDigits })
    .format;
}

const seconds = unit("second", 0, "long");
const minutes = unit("minute", 0, "long");
const hours = unit("hour", 1, "long");
const kilobytes = unit("kilobyte");
const megabytes = unit("megabyte", 1);

export const formatMilliseconds = unit("millisecond");
export const formatPercent = new Intl.NumberFormat(language, { style: "percent" }).format;
export const formatSize = ({ width, height }: Size) => `${width} × ${height}`;

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? kilobytes(Math.ceil(bytes / 1e3)) : megabytes(bytes / 1e6);
}

export function formatDuration(milliseconds: number): string {
  const total = Math.max(1, milliseconds / 1000);
  if (total < 90) return seconds(total);
  return total < 90 * 60 ? minutes(total / 60) : hours(total / 3600);
}

/** A place in a video, such as 1:02.5. */
export function formatTime(seconds: number): string {
  const clock = new Date(Math.round(seconds * 10) * 100).toISOString().slice(11, 21);
  return clock.replace(/^(00:)?0?/, "");
}
