import { useMutation, type UseMutationResult, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { usePlace } from '../shell/place.js';
import { type ApiError, type Query, request } from './client.js';

/** Data or an error, never both: what could not be refreshed is not shown. Neither while it loads. */
export interface Result<Data> {
  readonly data?: Data;
  readonly error?: ApiError;
}

const settle = <Data>(answer: Promise<Data>): Promise<Result<Data>> =>
  answer.then(
    (data) => ({ data }),
    (error: ApiError) => ({ error }),
  );

/** Reads a route of the chosen cluster, again and again while the page is visible. */
export function useLive<Data>(route: string, query: Query = {}, { every = 2000, enabled = true } = {}): Result<Data> {
  const { cluster } = usePlace().query;
  const { data } = useQuery({
    queryKey: [route, cluster, query],
    queryFn: () => settle(request<Data>('GET', route, { ...query, cluster })),
    refetchInterval: every,
    // A new filter replaces the rows without a blank in between.
    placeholderData: (previous, last) => (last?.queryKey[0] === route ? previous : undefined),
    enabled,
  });
  return data ?? {};
}

/** The server's dry run of a form, once typing has paused. Empty while it is out of date. */
export function useDryRun<Data>(method: string, route: string, body: object | undefined): Result<Data> {
  const { cluster } = usePlace().query;
  const typed = JSON.stringify(body);
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timeout = setTimeout(() => setSettled(typed), 250);
    return () => clearTimeout(timeout);
  }, [typed]);
  const { data } = useQuery({
    queryKey: ['dry run', route, typed],
    queryFn: () => settle(request<Data>(method, route, { cluster }, { ...body, dryRun: true })),
    enabled: body !== undefined && settled === typed,
  });
  return data ?? {};
}

export interface Change {
  readonly method?: 'POST' | 'PATCH' | 'DELETE';
  readonly route: string;
  readonly body?: object;
}

/** Sends a change, then refreshes everything on the page. */
export function useChange(): UseMutationResult<unknown, ApiError, Change> {
  const { cluster } = usePlace().query;
  const client = useQueryClient();
  return useMutation({
    mutationFn: ({ method = 'POST', route, body }) => request(method, route, { cluster }, body),
    onSuccess: () => void client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'dry run' }),
  });
}
