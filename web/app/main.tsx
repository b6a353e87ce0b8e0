import "./styles/base.css";
import "./styles/layout.css";
import "./styles/viewer.css";
import "./styles/queue.css";
import "./styles/panel.css";
import "./styles/phone.css";
import { render } from "preact";
import { App } from "./app.tsx";
import { startServiceWorker } from "./service-worker-client.ts";
import { startUpscaler } from "./state/device.ts";
import { guardWork } from "./state/guard.ts";
import { acceptDropsAndPastes } from "./state/intake.ts";
import { followOwnModels } from "./state/own-model.ts";
import { inspectOwnModels } from "./state/own-model-facts.ts";
import { previewWhileChoosing } from "./state/preview.ts";
import { startQueue } from "./state/queue.ts";
import { settings } from "./state/settings.ts";
import { makeThumbnails } from "./state/thumbnails.ts";
import { language } from "./text/text.ts";

async function start(): Promise<void> {
  // This may reload the page, so it comes before anything that the user could lose.
  await startServiceWorker();

  startUpscaler();
  // The page must not show, or run, another model in the place of the chosen one.
  const restoring = followOwnModels();
  if (settings.value.model.startsWith("own-")) await restoring;
  void startQueue();
  guardWork();
  acceptDropsAndPastes();
  inspectOwnModels();
  previewWhileChoosing();
  makeThumbnails();
  document.documentElement.lang = language;
  render(<App />, document.getElementById("app")!);
}

if (!document.getElementById("too-old")) void start();
