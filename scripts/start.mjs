// `npm start`: builds the package and the demo page, and serves that. PORT chooses the port.
import {installPackages, run, rustEnvironment} from './toolchain.mjs';

rustEnvironment();
installPackages();
run(process.execPath, ['scripts/build.mjs']);
const {buildSite} = await import('./site.mjs');
const {ISOLATED, serve} = await import('./server.mjs');
const port = Number(process.env.PORT ?? 8080);
const {url} = await serve({folder: await buildSite(), headers: ISOLATED, port}).catch((error) => {
  if (error.code !== 'EADDRINUSE') throw error;
  console.error(`Port ${port} is in use. Choose another, as in: PORT=${port + 1} npm start`);
  process.exit(1);
});
console.log(`tilewise is running at ${url}`);
