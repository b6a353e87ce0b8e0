/** Built as a file of its own. Naming what is used leaves out geotiff's network clients, which need Node. */
export { fromArrayBuffer, getDecoder } from "geotiff";
