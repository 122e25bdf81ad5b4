// A canvas that shows one screenful of taller content, so that thousands of rows cost no more than thirty.

import { element } from "dom.js";
import { shorten } from "format.js";

const FONT = '12px system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const SCOPE = /^(?:\w|<…>)+::/;

export class Surface {
    /** @param {HTMLElement} holder @param {() => void} draw called when the visible part changes */
    constructor(holder, draw) {
        this.holder = holder;
        this.canvas = element("canvas", "");
        this.content = element("div", "content", this.canvas);
        this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        this.width = 0;
        this.height = 0;
        this.top = 0;
        holder.append(this.content);
        holder.addEventListener("scroll", draw);
        new ResizeObserver(() => {
            if (holder.clientWidth !== this.width || holder.clientHeight !== this.height) requestAnimationFrame(draw);
        }).observe(holder);
    }

    /**
     * Clears the canvas. Drawing then uses the content's coordinates.
     * @param {number} contentHeight
     */
    begin(contentHeight) {
        this.content.style.height = `${contentHeight}px`;
        this.width = this.holder.clientWidth;
        this.height = this.holder.clientHeight;
        this.top = this.holder.scrollTop;
        const ratio = window.devicePixelRatio;
        const height = Math.min(this.height, contentHeight);
        this.canvas.width = Math.round(this.width * ratio);
        this.canvas.height = Math.round(height * ratio);
        this.canvas.style.width = `${this.width}px`;
        this.canvas.style.height = `${height}px`;
        this.context.setTransform(ratio, 0, 0, ratio, 0, -Math.round(this.top * ratio));
        this.context.font = FONT;
        this.context.textBaseline = "middle";
        return this.context;
    }

    /**
     * Where the pointer is in the content.
     * @param {MouseEvent} event
     */
    point(event) {
        const box = this.content.getBoundingClientRect();
        return { x: event.clientX - box.left, y: event.clientY - box.top };
    }

    /** @param {number} top @param {number} height */
    reveal(top, height) {
        const { holder } = this;
        holder.scrollTop = Math.min(top, Math.max(holder.scrollTop, top + height - holder.clientHeight));
    }

    /**
     * Draws as much of a name as fits, and returns that.
     * @param {string} name @param {number} x @param {number} y @param {number} room
     */
    label(name, x, y, room) {
        const { context } = this;
        if (room < 18) return "";
        // No letter is narrower than three pixels, so a longer text need not be measured.
        const most = Math.ceil(room / 3);
        const fits = (/** @type {string} */ text) => text.length <= most && context.measureText(text).width <= room;
        let text = fits(name) ? name : shorten(name);
        // The last parts of a qualified name say most.
        while (SCOPE.test(text) && !fits(text)) text = text.replace(SCOPE, "");
        if (!fits(text)) {
            const letters = Array.from(text.slice(0, most));
            let length = Math.floor((letters.length * room) / context.measureText(letters.join("")).width);
            do text = `${letters.slice(0, --length).join("")}…`;
            while (length > 1 && !fits(text));
        }
        context.fillText(text, x, y);
        return text;
    }
}
