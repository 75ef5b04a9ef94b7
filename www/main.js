// The home page. Each section of index.html that does something has a folder here, and starts below.
import {startBenchmark} from './benchmark/index.js';
import {byId} from './dom.js';
import {startPicture} from './picture/index.js';
import {startPlayground} from './playground/index.js';
import {startTraining} from './training/index.js';

byId('tarball-url').textContent = byId('tarball').href;
startPlayground();
startTraining();
startPicture();
startBenchmark();
