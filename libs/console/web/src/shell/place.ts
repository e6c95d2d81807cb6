// The view and its filters live in the URL's fragment: any view can be linked to, wherever the page is mounted.
import { useSyncExternalStore } from 'react';
import { type Query, toSearch } from '../api/client.js';

export interface Place {
  readonly segments: string[];
  readonly query: Record<string, string | undefined>;
}

function parse(hash: string): Place {
  const [route = '', search] = hash.slice(2).split('?');
  // Unlike decodeURIComponent, this does not throw on a mistyped escape.
  const decode = (segment: string): string => new URLSearchParams(`s=${segment}`).get('s')!;
  return { segments: route.split('/').map(decode), query: Object.fromEntries(new URLSearchParams(search)) };
}

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

export const usePlace = (): Place => parse(useSyncExternalStore(subscribe, () => location.hash));

/** A link within the chosen cluster. */
export const href = (route: string, query: Query = {}): string =>
  `#/${route}${toSearch({ cluster: parse(location.hash).query.cluster, ...query })}`;

/** This view with other filters, back on its first page unless told otherwise. */
export function refined(changes: Query): string {
  const { segments, query } = parse(location.hash);
  const { offset, cursor, ...filters } = query;
  return href(segments.map(encodeURIComponent).join('/'), { ...filters, ...changes });
}

export const refine = (changes: Query): void => location.replace(refined(changes));
