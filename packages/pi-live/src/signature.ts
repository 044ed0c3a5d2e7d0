/** The extension's first line. Only a file that starts with it is ever replaced or removed. */
export const SIGNATURE = '// @turntail/pi-live: an extension for Pi. `turntail pi remove` takes it away.';
