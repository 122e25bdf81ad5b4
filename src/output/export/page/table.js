// Tables of sums, and the columns that they share.

import { button, element, swatch } from "dom.js";
import { amount, baseName, count, percent, shorten } from "format.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("tally.js").Sum} Sum */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} className
 * @property {(sum: Sum, cell: HTMLElement) => void} fill
 * @property {string} [sort] the order that a click on its title asks for
 */

const PAGE_OF_ROWS = 40;
const LONG_NAME = 40;

/**
 * Text that loses what is before `split` first, when there is no room for all of it.
 * @param {string} text @param {number} split @param {import("dom.js").Child} lead
 */
function keepingEnd(text, split, lead) {
    const start = split > 0 ? element("span", "start", text.slice(0, split)) : "";
    return element("div", "split", lead, start, element("span", "", text.slice(Math.max(0, split))));
}

/** @param {string} title @param {"self" | "total"} part @param {number} whole @returns {Column} */
export function shareColumn(title, part, whole) {
    return {
        title,
        className: "share",
        fill(sum, cell) {
            if (!sum[part]) return;
            cell.append(percent(sum[part], whole));
            cell.style.setProperty("--part", `${(100 * sum[part]) / whole}%`);
        },
    };
}

/** @param {Scene} scene @param {"self" | "total"} part @returns {Column} */
export function amountColumn({ tally }, part) {
    const fill = (/** @type {Sum} */ sum, /** @type {HTMLElement} */ cell) =>
        cell.append(sum[part] ? amount(sum[part], tally.metric.series) : "");
    return { title: "", className: "amount", fill };
}

/** @param {Scene} scene @param {string} title @param {(sum: Sum) => number} funcOf @returns {Column} */
export function functionColumn({ profile, palette }, title, funcOf) {
    return {
        title,
        className: "name",
        fill(sum, cell) {
            const { name, kind } = profile.functions[funcOf(sum)];
            const shown = name.length > LONG_NAME ? shorten(name) : name;
            cell.append(keepingEnd(shown, shown.lastIndexOf("::"), swatch(palette.frame(kind))));
            cell.title = name;
        },
    };
}

/**
 * The file and line of a sum's node, and their text if the page has it.
 * @param {Scene} scene @returns {Column[]}
 */
export function sourceColumns({ profile: { nodes, files, quotes } }) {
    /** @type {Column[]} */
    const columns = [{
        title: "Line",
        className: quotes ? "place" : "name",
        fill({ node }, cell) {
            if (nodes.file[node] < 0) return;
            const file = baseName(files[nodes.file[node]]);
            cell.append(keepingEnd(`${file}:${nodes.line[node]}`, file.length, ""));
            cell.title = files[nodes.file[node]];
        },
    }];
    if (quotes) {
        const fill = (/** @type {Sum} */ { node }, /** @type {HTMLElement} */ cell) =>
            cell.append(quotes[`${nodes.file[node]}:${nodes.line[node]}`] || "");
        columns.push({ title: "Source", className: "code", fill });
    }
    return columns;
}

/**
 * A key for each source line; negative for a node with none.
 * @param {import("data.js").Profile} profile @param {number} node
 */
export function lineKey({ nodes, files }, node) {
    return nodes.file[node] < 0 || !nodes.line[node] ? -1 : nodes.line[node] * files.length + nodes.file[node];
}

/**
 * Rows are added a page at a time, so that a table of any length appears at once.
 * @param {Column[]} columns @param {Sum[]} sums @param {(sum: Sum) => void} choose
 * @param {{selected?: number, sort?: string, setSort?: (sort: string) => void}} options `selected` is a row
 */
export function makeTable(columns, sums, choose, { selected = -1, sort = "", setSort } = {}) {
    const titles = columns.map(({ title, className, sort: own }) => {
        const cell = element("th", className, title);
        if (!own || !setSort) return cell;
        cell.replaceChildren(button("", () => setSort(sort === own ? `-${own}` : own), title));
        const descending = (className === "share") === (sort === own);
        if (sort === own || sort === `-${own}`) cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
        return cell;
    });
    const body = element("tbody", "");
    const more = button("more", () => showRows(body.rows.length * 2));

    /** @param {number} wanted */
    function showRows(wanted) {
        for (const sum of sums.slice(body.rows.length, wanted)) {
            const row = body.insertRow();
            row.setAttribute("aria-selected", String(sum === sums[selected]));
            row.addEventListener("click", () => choose(sum));
            for (const column of columns) column.fill(sum, row.appendChild(element("td", column.className)));
        }
        more.textContent = `Show more of the other ${count(sums.length - body.rows.length)}`;
        more.hidden = body.rows.length === sums.length;
    }

    showRows(PAGE_OF_ROWS + (selected < 50 * PAGE_OF_ROWS ? Math.max(0, selected) : 0));
    return element("div", "", element("table", "", element("thead", "", element("tr", "", ...titles)), body), more);
}
