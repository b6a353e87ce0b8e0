import { useEffect, useMemo } from "preact/hooks";

/** A download that has just started still needs its address for a moment. */
const GRACE_MILLISECONDS = 10_000;

/** An address for a blob, for as long as a component shows it. */
export function useBlobUrl(blob: Blob | undefined): string | undefined {
  const url = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => void setTimeout(() => url && URL.revokeObjectURL(url), GRACE_MILLISECONDS), [url]);
  return url;
}
