// Shows what a run gives: its outputs, its error, and whether it is still going.
import {byId, element, showError} from '../dom.js';
import {followValues} from './cursor.js';
import {drawTensor} from './grid.js';
import {runProgram} from './runner.js';

const NO_OUTPUT = 'It ran, and showed nothing. Try show(x), x.print() or console.log(x).';

/** Returns a function that runs a program. `markLine` is told the line of its error. */
export function startResults(markLine) {
  const [panel, status, leftOutNote] = ['output', 'status', 'left-out'].map(byId);
  const stopFollowing = followValues(panel, byId('exact'));

  /** The last result stays, dimmed, until the new run has something to show. So a half-typed line does not blank the panel. */
  function dropLastResult() {
    if (!panel.inert) return;
    panel.replaceChildren();
    panel.inert = false;
  }

  function finish(error, line) {
    panel.ariaBusy = 'false';
    showError(byId('error'), line ? `Line ${line}: ${error}` : error);
    markLine(line);
  }

  return (code) => {
    const hues = new Map();
    let hasFailed = false;
    Object.assign(panel, {inert: true, ariaBusy: 'true'});
    stopFollowing();
    leftOutNote.hidden = true;
    status.textContent = 'Running…';
    runProgram(code, ({started, output, leftOut, done, error, line}) => {
      if (started) showError(byId('error'));
      if (output || done) dropLastResult();
      if (output) panel.append(output.grid ? drawTensor(output.grid, hues) : element('pre', {}, output.text));
      if (leftOut) {
        leftOutNote.textContent = `Showing the first outputs, and leaving out ${leftOut.toLocaleString('en')} more.`;
        leftOutNote.hidden = false;
      }
      if (error || (done && !hasFailed)) finish(error, line);
      if (error) hasFailed = true;
      if (panel.ariaBusy === 'false') status.textContent = hasFailed || panel.hasChildNodes() ? '' : NO_OUTPUT;
    });
  };
}
