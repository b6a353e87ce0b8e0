import type { ComponentChildren } from "preact";
import { useBlobUrl } from "./blob-url.ts";
import { baseName } from "./state/names.ts";
import { pathOf } from "./state/offers.ts";
import { markSaved } from "./state/queue.ts";
import type { Result } from "./state/records.ts";

interface Props {
  result: Result;
  class: string;
  title: string;
  "aria-label"?: string;
  children: ComponentChildren;
}

export function DownloadLink({ result, children, ...rest }: Props) {
  return (
    <a
      {...rest}
      href={useBlobUrl(result.file)}
      download={baseName(pathOf(result))}
      onClick={() => markSaved([result])}
    >
      {children}
    </a>
  );
}
