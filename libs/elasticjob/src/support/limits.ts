/** Every size that the library refuses to go beyond. Together they keep each ZooKeeper node well under 1 MB. */
export const LIMITS = {
  jobNameBytes: 200,
  shards: 10_000,
  /** `jobParameter`, and the parameter of a trigger. */
  parameterBytes: 16_384,
  /** All item parameters of one job together. */
  itemParametersBytes: 131_072,
  /** All other stored options of one job together. */
  settingsBytes: 32_768,
  checkpointBytes: 65_536,
  /** The tail of a run's log that is kept. */
  logCharacters: 16_384,
  errorCharacters: 4_000,
  queuedRequests: 10_000,
  backfillFirings: 1_000,
  /** One call of `nextFireTimes`. */
  fireTimes: 1_000_000,
  failovers: 3,
  /** The body of a request to the console. */
  requestBytes: 262_144,
} as const;
