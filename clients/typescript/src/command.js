#!/usr/bin/env node
// `npx tabhand`: runs the binary, and ends as it does.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

import { installedProgram } from './program.js';

try {
  const child = spawn(installedProgram(), process.argv.slice(2), { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGHUP', 'SIGINT', 'SIGTERM'])) {
    // On Windows the console tells the child itself, and `kill` would give it no time to clean up.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  }
  const [code, signal] = /** @type {[number | null, NodeJS.Signals]} */ (await once(child, 'exit'));
  process.exitCode = code ?? 128 + constants.signals[signal];
} catch (error) {
  console.error(`tabhand: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 3;
}
