// What browsers have and TypeScript 4.8's library lacks.
declare class DecompressionStream extends TransformStream {
    constructor(format: string);
}
