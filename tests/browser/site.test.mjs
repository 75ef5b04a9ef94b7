// The site's tests run in one process, so that they share its build and the browsers.
import './site/home.mjs';
import './site/playground.mjs';
import './site/drafts.mjs';
import './site/training.mjs';
import './site/picture.mjs';
import './site/benchmark.mjs';
import './site/manual.mjs';
import './site/search.mjs';
