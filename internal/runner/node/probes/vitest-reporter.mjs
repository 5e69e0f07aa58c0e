// Vitest loads a reporter through Vite, so the class itself stays in a file that Node has loaded.
export default /** @type {any} */ (globalThis)[Symbol.for('fixloop.vitest.reporter')];
