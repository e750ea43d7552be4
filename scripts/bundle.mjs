#!/usr/bin/env node
// Bundles crates/core/page into its dist folder, which is committed so that installing needs no Node.
// With --check it writes nothing, and fails if a bundle is out of date.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync, transformSync } from 'esbuild';

const PAGE = join(import.meta.dirname, '../crates/core/page');
/** A module may import from its own layer, which may be several folders, and those before it. The hooks stand alone. */
const LAYERS = ['dom', 'model', 'drawn', 'rules aria identity', 'observe', 'act', 'widgets', 'api.js'];
/** Every frame parses a bundle, so it is kept small. Names stay, for stack traces and profiles. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true };

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`tabhand: ${message}`);
  process.exit(1);
}

/** @param {import('esbuild').Metafile['inputs']} modules Fails on a cycle, or an import against the layers. */
function checkImports(modules) {
  const layerOf = (/** @type {string} */ path) =>
    LAYERS.findIndex((layer) => layer.split(' ').includes(path.split('/')[0]));
  const checked = new Set();
  const visit = (/** @type {string} */ path, /** @type {string[]} */ importers) => {
    const chain = [...importers, path];
    if (importers.includes(path)) fail(`import cycle: ${chain.slice(chain.indexOf(path)).join(' -> ')}`);
    if (checked.has(path)) return;
    for (const imported of modules[path].imports) {
      const [from, to] = [layerOf(path), layerOf(imported.path)];
      if (to > from || (to < 0 && from >= 0)) {
        fail(`${path} may not import ${imported.path}: the layers are ${LAYERS.join(', ')}`);
      }
      visit(imported.path, chain);
    }
    checked.add(path);
  };
  for (const path of Object.keys(modules)) visit(path, []);
}

/** @param {string} entry @returns {string} One statement that declares nothing global. */
function bundle(entry) {
  const { metafile, outputFiles } = buildSync({
    ...COMPACT,
    absWorkingDir: PAGE,
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    lineLimit: 200,
    metafile: true,
    write: false,
  });
  checkImports(metafile.inputs);
  return `(()=>{"use strict";${outputFiles[0].text}})();\n`;
}

/** @param {string} name @returns {string} A script that imports nothing. */
const alone = (name) => transformSync(readFileSync(join(PAGE, name), 'utf8'), COMPACT).code;

const bundles = {
  'page.js': `if(!globalThis.tabhand?.call)${bundle('api.js')}`,
  'hooks.js': bundle('hooks/main.js'),
  'format.js': alone('format.js'),
  'viewer.js': `(...given)=>{${alone('viewer.js')}return fileInViewer(...given)}`,
};
for (const [name, text] of Object.entries(bundles)) {
  const path = join(PAGE, 'dist', name);
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8') !== text) fail(`${path} is out of date. Run scripts/bundle.mjs, and commit it.`);
}
