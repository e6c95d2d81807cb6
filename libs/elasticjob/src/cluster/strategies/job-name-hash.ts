/** Java's `String.hashCode()`, on which ElasticJob's strategies depend. */
export function hashJobName(name: string): number {
  let hash = 0;
  for (let index = 0; index < name.length; index++) hash = (Math.imul(hash, 31) + name.charCodeAt(index)) | 0;
  return hash;
}
