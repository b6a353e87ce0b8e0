import { pythonEnvironment } from "../../wasm/toolchain/python.mjs";

export const pillowPrefix = () =>
  pythonEnvironment("pillow-13", ["pillow==13.0.0", "pillow-heif==1.9.0", "pillow-jxl-plugin==1.3.8"]);
