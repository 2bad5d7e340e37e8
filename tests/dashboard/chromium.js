import { execFileSync } from 'node:child_process';

import { chromium } from 'playwright-core';

/** Starts the Chromium that is on PATH, with its own traffic switched off. */
export function launch() {
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
      '--disable-component-update', '--disable-sync',
    ],
  });
}
