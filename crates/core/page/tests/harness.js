// A test runner for a browser tab. `crates/tabhand/tests/pages/modules.rs` imports each test file, and calls `run`.

import { updateIndex } from '../dom/mutations.js';
import { forgetReadings } from '../identity/records.js';

const tests = [];

export function test(name, body) {
  tests.push({ name, body });
}

/** Does what the start of a call does, so that changes to the page are taken in. */
export function nextCall() {
  forgetReadings();
  updateIndex();
}

/** Replaces the page, and returns its elements by id. */
export function page(html) {
  document.body.setHTMLUnsafe(html);
  nextCall();
  return Object.fromEntries([...document.querySelectorAll('[id]')].map((element) => [element.id, element]));
}

export function equal(actual, expected) {
  const write = (value) => JSON.stringify(value, (_, each) => (each instanceof Element ? each.outerHTML : each));
  if (write(actual) !== write(expected)) throw new Error(`got ${write(actual)}, expected ${write(expected)}`);
}

/** The facts of the refusal that a function throws. */
export function refusalOf(body) {
  try {
    body();
  } catch (error) {
    if (error.facts) return error.facts;
    throw error;
  }
  throw new Error('it was not refused');
}

export async function run() {
  const failures = [];
  for (const { name, body } of tests) {
    try {
      await body();
    } catch (error) {
      failures.push(`${name}: ${error}`);
    }
  }
  return { count: tests.length, failures };
}
