// Loads that go through an inline cache, which has no frame.
// Usage: node --no-turbo-inlining megamorphic.js S
// Right answer: all the time is under onlyCalls > loads, and none is that of onlyCalls itself.
const shapes = Array.from({ length: 16 }, (_, i) => ({ [`own${i}`]: i, a: 1, b: 2, c: 3, d: 4 }));

function loads() {
    let sum = 0;
    for (let i = 0; i < 4096; i++) {
        const shape = shapes[i % shapes.length];
        sum += shape.a + shape.b + shape.c + shape.d;
    }
    return sum;
}

function onlyCalls() { return loads() + 1; }

for (const end = Date.now() + process.argv[2] * 1000; Date.now() < end;) onlyCalls();
