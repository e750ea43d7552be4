// Finds the binary, which npm installs as a package of its own for each platform.

import { createRequire } from 'node:module';

import { TabhandError } from './reply.js';

/** @returns {string} */
export function installedProgram() {
  const name = `tabhand-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/tabhand${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    const advice = 'Install tabhand again without --omit=optional, or build it with Cargo if it has no such package.';
    throw new TabhandError('unsupported', `the package ${name}, which holds the binary, is missing. ${advice}`);
  }
}
