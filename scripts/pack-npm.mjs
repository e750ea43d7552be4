#!/usr/bin/env node
// Packs `tabhand`, and the package that holds this system's release binary, into dist/.

import { execSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PLATFORMS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-x64'];
const CLIENT = 'clients/typescript';

/** @type {{ packages: { name: string, version: string }[], target_directory: string }} */
const workspace = JSON.parse(execSync('cargo metadata --no-deps --format-version 1', { encoding: 'utf8' }));
const version = workspace.packages.find(({ name }) => name === 'tabhand')?.version;
const manifest = { ...JSON.parse(readFileSync(`${CLIENT}/package.json`, 'utf8')), version };

/**
 * @param {{ name: string } & Record<string, unknown>} fields
 * @param {(folder: string) => void} fill
 * @returns {void}
 */
function pack(fields, fill) {
  const folder = join('dist', fields.name);
  mkdirSync(folder, { recursive: true });
  copyFileSync('LICENSE', join(folder, 'LICENSE'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify(fields, null, 2));
  fill(folder);
  execSync('npm pack --silent --pack-destination ..', { cwd: folder });
  rmSync(folder, { recursive: true });
}

const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`tabhand-${platform}`, version]));
pack({ ...manifest, optionalDependencies }, (folder) => {
  cpSync(`${CLIENT}/src`, join(folder, 'src'), { recursive: true });
  copyFileSync('docs/clients.md', join(folder, 'README.md'));
  execSync(`npx tsc --project ${CLIENT} --emitDeclarationOnly --outDir dist/tabhand/types`, { stdio: 'inherit' });
});

const { platform, arch } = process;
const binary = platform === 'win32' ? 'tabhand.exe' : 'tabhand';
const description = `The tabhand binary for ${platform} on ${arch}`;
// Alpine's npm then leaves out a binary that could not run there.
const needs = { os: [platform], cpu: [arch], ...(platform === 'linux' && { libc: ['glibc'] }) };
pack({ name: `tabhand-${platform}-${arch}`, version, description, license: manifest.license, ...needs }, (folder) =>
  copyFileSync(join(workspace.target_directory, 'release', binary), join(folder, binary)),
);
