/** Signals a process group, which may have ended already. */
export function killGroup(processGroupId: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-processGroupId, signal);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // EPERM: all that is left of it are zombies, or processes of another user.
    if (code !== 'ESRCH' && code !== 'EPERM') throw error;
  }
}
