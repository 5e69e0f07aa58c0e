// The probe for codeceptjs.
'use strict';

/** @type {(args: string[]) => boolean} */
exports.runsTests = () => false;

/** @type {(entry: string) => void} */
exports.main = () => {};
