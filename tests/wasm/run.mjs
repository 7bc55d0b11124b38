// Runs a module's `main` under node. A real program gets its imports from wasm-bindgen. This one only needs
// `performance.now`, so every other import is a stand-in that says "not undefined", or gives a handle.
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const imports = {};
for (const { module: space, name } of WebAssembly.Module.imports(module)) {
  (imports[space] ??= {})[name] = name.includes("_now_") ? () => performance.now() : () => (name.includes("_is_") ? 0 : 2000);
}
process.exitCode = new WebAssembly.Instance(module, imports).exports.main(0, 0);
