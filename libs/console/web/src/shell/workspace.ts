import { createContext, type ReactNode, use } from 'react';

/** What every view of a logged-in user can rely on. */
export interface Workspace {
  readonly isOperator: boolean;
  readonly hasHistory: boolean;
  /** Opens a dialog, or closes it when given none. It stays open whatever happens to the view behind it. */
  readonly show: (dialog?: ReactNode) => void;
  readonly announce: (message: string, tone?: 'good' | 'bad') => void;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);
export const useWorkspace = (): Workspace => use(WorkspaceContext)!;
