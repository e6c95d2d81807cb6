const LOCAL_FAMILY = /^(script|http|email|wechat|dingtalk|webhook)\./i;

const CREDENTIAL_ANYWHERE =
  /passw(or)?d|passphrase|secret|credential|authorization|(api|access|private|signing)[-_.]?key/i;
/** Short words that also occur inside harmless ones, such as `bypass` and `author`. */
const CREDENTIAL_WORDS: ReadonlySet<string> = new Set(['pass', 'pwd', 'token', 'auth', 'digest', 'dsn', 'cookie']);

export function looksLikeCredential(key: string): boolean {
  const words = key.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/);
  return (
    CREDENTIAL_ANYWHERE.test(key) ||
    words.some((word) => CREDENTIAL_WORDS.has(word.toLowerCase()) || /token$/i.test(word))
  );
}

/** True for a prop that may hold a command, a target or a credential, and so never leaves the process. */
export function isLocalProp(key: string): boolean {
  return LOCAL_FAMILY.test(key) || looksLikeCredential(key);
}

/** As `isLocalProp`, and also true under any key for a URL with a password in it. */
export function staysLocal([key, value]: readonly [string, string]): boolean {
  return isLocalProp(key) || /:\/\/[^\s/@:]*:[^\s/@]+@|[?&;]password=/i.test(value);
}
