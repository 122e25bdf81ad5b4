// Building elements. Strings always become text nodes, so a name can never become markup.

/** @typedef {Node | string} Child */

/** @param {string} id */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page lacks #${id}`);
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
export function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function button(className, action, ...children) {
    const made = element("button", className, ...children);
    made.addEventListener("click", action);
    return made;
}

/** @param {string} colour */
export function swatch(colour) {
    const made = element("i", "swatch");
    made.style.background = colour;
    return made;
}

/** @param {HTMLElement} holder @param {[label: string, colour: string][]} entries */
export function fillLegend(holder, entries) {
    holder.replaceChildren(...entries.map(([label, colour]) => element("span", "", swatch(colour), label)));
}

/** @param {MouseEvent} event @param {string} heading @param {string[]} lines */
export function showTip(event, heading, lines) {
    const tip = byId("tip");
    tip.replaceChildren(element("b", "", heading), ...lines.filter(Boolean).map((line) => element("div", "", line)));
    tip.hidden = false;
    const left = Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 8);
    const below = event.clientY + 18;
    const top = below + tip.offsetHeight < window.innerHeight ? below : event.clientY - tip.offsetHeight - 10;
    tip.style.transform = `translate(${Math.max(0, left)}px, ${Math.max(0, top)}px)`;
}

export function hideTip() {
    byId("tip").hidden = true;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/** @param {KeyboardEvent} event @param {Record<string, () => void>} actions by key */
export function dispatchKey(event, actions) {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
}
