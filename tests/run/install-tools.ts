// Installs ahead what the build's last step and the tests would each stop for. .ci/run runs it beside the build.
import { checkersEnvironment } from "../../wasm/toolchain/checkers.mjs";
import { codecSourcesFolder } from "../../wasm/toolchain/sources.mjs";
import { lavapipePrefix } from "../support/lavapipe.ts";
import { pillowPrefix } from "../support/pillow-prefix.ts";

for (const install of [codecSourcesFolder, pillowPrefix, checkersEnvironment, lavapipePrefix])
  await install();
