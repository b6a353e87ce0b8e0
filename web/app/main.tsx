import "./styles/base.css";
import "./styles/layout.css";
import "./styles/viewer.css";
import "./styles/queue.css";
import "./styles/panel.css";
import { render } from "preact";
import { App } from "./app.tsx";
import { startServiceWorker } from "./service-worker-client.ts";
import { startUpscaler } from "./state/device.ts";
import { acceptDropsAndPastes } from "./state/intake.ts";
import { restoreOwnModels } from "./state/own-model.ts";
import { previewWhileChoosing } from "./state/preview.ts";
import { settings } from "./state/settings.ts";
import { language } from "./text/text.ts";

// This may reload the page, so it comes before anything that the user could lose.
await startServiceWorker();

startUpscaler();
// The page must not show, or run, another model in the place of the chosen one.
const restoring = restoreOwnModels();
if (settings.value.model.startsWith("own-")) await restoring;
acceptDropsAndPastes();
previewWhileChoosing();
document.documentElement.lang = language;
render(<App />, document.getElementById("app")!);
