// How a call says no.

/**
 * A call that cannot be done, for a reason that the agent should hear.
 * @template {Protocol.Refusal['why']} [Why=Protocol.Refusal['why']]
 */
export class Refusal extends Error {
  /**
   * @param {Why} why
   * @param {Protocol.Sparse<Omit<Extract<Protocol.Refusal, { why: Why }>, 'why'>>} [facts]
   */
  constructor(why, facts) {
    super(why);
    this.facts = { why, ...facts };
  }
}
