import { useState } from 'react';
import type { Result } from '../api/hooks.js';

/** For the frame's own data, which must outlast a failed request so that an open form is not lost. */
export function useLastData<Data>({ data }: Result<Data>): Data | undefined {
  const [last, setLast] = useState(data);
  if (data && data !== last) setLast(data);
  return data ?? last;
}
