// Opens Dawn, the WebGPU of Chrome, in Node. Its npm package is installed on first use.
// @ts-check
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');

const VERSION = '0.6.2';

/** Several processes may come here at once, so the package is moved into place whole. */
function installDawn() {
  const home = path.join(os.homedir(), '.cache', `dawn-${VERSION}`);
  if (!fs.existsSync(path.join(home, 'node_modules', 'webgpu'))) {
    fs.mkdirSync(home, { recursive: true });
    const own = fs.mkdtempSync(`${home}-`);
    try {
      execFileSync('npm', ['install', '--silent', '--prefix', own, `webgpu@${VERSION}`], { stdio: ['ignore', 2, 2] });
      fs.renameSync(path.join(own, 'node_modules'), path.join(home, 'node_modules'));
    } catch (error) {
      if (!fs.existsSync(path.join(home, 'node_modules', 'webgpu'))) throw error;
    } finally {
      fs.rmSync(own, { recursive: true });
    }
  }
  return pathToFileURL(require.resolve('webgpu', { paths: [home] })).href;
}

/** It also defines WebGPU's globals. The adapter is null if Dawn accepts none. */
exports.requestAdapter = async () => {
  const { create, globals } = await import(installDawn());
  const backend = { darwin: 'metal', win32: 'd3d12' }[String(process.platform)] ?? 'vulkan';
  /** @type {GPU} */
  const gpu = create([`backend=${backend}`]);
  Object.assign(globalThis, globals, { gpu }); // Collecting `gpu` would destroy the device.
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  return { adapter, backend };
};
