import {startBenchmark} from './benchmark/index.js';
import {startPicture} from './picture/index.js';
import {startPlayground} from './playground/index.js';

startPlayground();
startPicture();
startBenchmark();
