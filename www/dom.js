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

/** Fills `group` with a button for each name, and presses `initial`, or else the first. */
export function offerChoices(group, names, initial, choose) {
  const press = (name) => {
    for (const button of group.children) button.setAttribute('aria-pressed', button.textContent === name);
    choose(name);
  };
  group.append(...names.map((name) => element('button', {onclick: () => press(name)}, name)));
  press(names.includes(initial) ? initial : names[0]);
}
