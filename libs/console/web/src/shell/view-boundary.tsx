import { Component, type ReactNode } from 'react';
import { Notice } from '../parts/notice.js';

/** A view that cannot be drawn, from a mistyped link or a zone that the browser lacks, leaves the frame usable. */
export class ViewBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? <Notice tone="bad">{String(this.state.error)}</Notice> : this.props.children;
  }
}
