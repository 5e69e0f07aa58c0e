// Node runs this in place of Vitest's program, so that the project's --import hooks come before any of Vitest.
import probe from './vitest.cjs';

await probe.start();
