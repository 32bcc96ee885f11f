// Runs the page's code on Dawn, and prints the picture's bytes: node examples/web/dawn.js FOLDER
// @ts-check
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { render } from './port.js';

const { requestAdapter } = createRequire(import.meta.url)('../../scripts/dawn.cjs');
const bytes = await render((await requestAdapter()).adapter, (name) => readFile(join(process.argv[2], name), 'utf8'));
process.stdout.write(`[${bytes.join()}]\n`, () => process.exit());
