// A static server on this machine's loopback address, for the demo page, the tests and the benchmarks.
import {createServer} from 'node:http';
import path from 'node:path';
import sirv from 'sirv';

/** The headers that let a page share memory with workers. */
export const ISOLATED = {'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp'};

const TYPES = {'.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript'};

/** Serves `files`, which maps URL paths to HTML or JavaScript, and then `folder`. Port 0 is any free one. */
export async function serve({folder, files = {}, headers = {}, port = 0, onRequest}) {
  const fromFolder = folder ? sirv(folder, {dev: true}) : (_, response) => response.writeHead(404).end();
  const server = createServer((request, response) => {
    onRequest?.(request);
    response.setHeaders(new Map(Object.entries(headers)));
    const name = request.url.split('?')[0].replace(/\/$/, '/index.html');
    if (!Object.hasOwn(files, name)) return fromFolder(request, response);
    response.writeHead(200, {'content-type': `${TYPES[path.extname(name)]}; charset=utf-8`}).end(files[name]);
  });
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
