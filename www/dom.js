export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Shows `message` in `node`, or hides the node if there is none. */
export function showError(node, message) {
  node.textContent = message ?? '';
  node.hidden = !message;
}

/** "1 value" or "1,200 values". */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** Makes `group` hold a button for each of `choices`, which are `{key, name}`, and presses the one whose key is `pressed`. */
export function showChoices(group, choices, pressed, choose) {
  // Buttons that stay are reused, so that they keep the keyboard's focus.
  const old = new Map([...group.children].map((button) => [button.value, button]));
  for (const choice of choices) {
    const button = old.get(choice.key) ?? group.appendChild(element('button', {value: choice.key}, choice.name));
    button.setAttribute('aria-pressed', choice.key === pressed);
    button.onclick = () => choose(choice);
    old.delete(choice.key);
  }
  for (const button of old.values()) button.remove();
}
