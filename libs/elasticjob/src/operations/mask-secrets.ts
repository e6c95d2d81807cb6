// This library stores no secret, but Java's config does, and a parameter or an error's message may hold one.
import { isScalar, Scalar, visit } from 'yaml';
import { parseConfigDocument } from '../compat/config-node.js';
import { looksLikeCredential, staysLocal } from '../config/local-props.js';

const MASK = '***';

/** Everything after the first key that names a credential, which need not be the first key: `0=password=x`. */
function maskAssignment(word: string): string {
  const parts = word.split('=');
  const key = parts.slice(0, -1).findIndex(looksLikeCredential);
  return key < 0 ? word : [...parts.slice(0, key + 1), MASK].join('=');
}

/** Masks `password=…`, `"password": "…"` (also within a JSON string) and the password in a URL. */
export function maskText(text: string): string {
  const maskValueOf = (pair: string, start: string, key: string): string =>
    looksLikeCredential(key) ? start + MASK : pair;
  return text
    .split(/([\s&;,"'\\]+)/)
    .map(maskAssignment)
    .join('')
    .replace(/("([\w.-]+)": ?")(?:[^"\\]|\\.)+/g, maskValueOf)
    .replace(/(\\"([\w.-]+)\\": ?\\")(?:[^"\\]|\\[^"])+/g, maskValueOf)
    .replace(/(:\/\/[^\s:/@]{0,256}:)[^\s/]{1,256}@/g, `$1${MASK}@`);
}

/** By structure, since YAML can spread one value over several lines. */
export function maskConfig(data: string): string {
  const document = parseConfigDocument(data);
  if (!document) return data && `${MASK} (not valid YAML, so it cannot be shown safely)`;
  visit(document, {
    Pair(_, pair) {
      const value = isScalar(pair.value) ? String(pair.value.value) : '';
      if (staysLocal([String(pair.key), value])) pair.value = new Scalar(MASK);
      else if (maskText(value) !== value) pair.value = new Scalar(maskText(value));
    },
  });
  return document.toString({ lineWidth: 0, directives: false, verifyAliasOrder: false });
}
