// The editor is a textarea with unseen text, over a coloured copy that also gives it its height.
import * as javascript from 'sugar-high/lang/javascript';
import {byId} from '../dom.js';
import {highlight} from '../highlight.js';

/** Colouring more, as when a table is pasted in, would make typing lag. */
const LONGEST_COLOURED = 20000;

/** `onInput` gets the code after each of the visitor's changes. */
export function startEditor(onInput) {
  const [input, backdrop] = [byId('code'), byId('backdrop')];

  function paint() {
    if (input.value.length > LONGEST_COLOURED) backdrop.textContent = `${input.value}\n`;
    else backdrop.innerHTML = highlight(input.value, javascript);
  }

  input.addEventListener('input', () => {
    paint();
    onInput(input.value);
  });
  return {
    show(code) {
      input.value = code;
      paint();
      byId('editor').scrollTop = 0;
    },
    /** Marks the line with this number, from 1, and no other. */
    markLine(number) {
      [...backdrop.children].forEach((line, i) => line.classList.toggle('faulty', i + 1 === number));
    },
  };
}
