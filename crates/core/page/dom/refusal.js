// How a call says no.

/** A call that cannot be done, for a reason that the agent should hear. */
export class Refusal extends Error {
  /**
   * @param {string} why A variant of `Why` in refusal.rs.
   * @param {object} [facts]
   */
  constructor(why, facts) {
    super(why);
    this.facts = { why, ...facts };
  }
}
