// Copies the pinned libraries and their licences into static/vendor: `npm install && npm run vendor`.
// The copies are committed, so that nobody needs Node to install or run nearwatch.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const FILES = {
  "maplibre-gl": [
    "dist/maplibre-gl.mjs",
    "dist/maplibre-gl-worker.mjs",
    "dist/maplibre-gl.css",
    "LICENSE.txt",
  ],
  // This package comes without its licence, so vendor/pmtiles/LICENSE is the one from its repository.
  pmtiles: ["dist/pmtiles.js"],
  fflate: ["LICENSE"], // built into pmtiles.js
  "@fontsource-variable/inter": [
    "files/inter-latin-wght-normal.woff2",
    "files/inter-latin-ext-wght-normal.woff2",
    "LICENSE",
  ],
};

const here = import.meta.dirname;
const manifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const pinned = manifest(here).devDependencies;
const versions = {};

for (const [name, files] of Object.entries(FILES)) {
  const source = join(here, "node_modules", name);
  const { version, license } = manifest(source);
  if (version !== pinned[name])
    throw new Error(`${name} is ${version}, not ${pinned[name]}: run npm install`);
  versions[name] = { version, license };
  const target = join(here, "static", "vendor", basename(name));
  mkdirSync(target, { recursive: true });
  for (const file of files) {
    const bytes = readFileSync(join(source, file));
    // Source maps are not shipped, so nothing may point at one.
    const kept = /\.m?js$/.test(file) ? bytes.toString().replace(/^\/\/# sourceMappingURL=.*$/m, "") : bytes;
    writeFileSync(join(target, basename(file)), kept);
  }
}
writeFileSync(join(here, "static", "vendor", "versions.json"), `${JSON.stringify(versions, null, 2)}\n`);
