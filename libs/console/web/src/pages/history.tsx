import type { ReactNode } from 'react';
import { Heading } from '../parts/card.js';
import { Runs } from '../parts/runs.js';
import { useText } from '../shell/preferences.js';

export function HistoryPage(): ReactNode {
  return (
    <>
      <Heading title={useText().views.history} />
      <Runs />
    </>
  );
}
