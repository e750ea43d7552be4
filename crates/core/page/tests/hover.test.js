import { hoverTriggerOf } from '../rules/hover.js';
import { equal, page, test } from './harness.js';

test('a hidden control has a trigger only if hovering shows it', () => {
  const { row, undisplayed, invisible, away, nested, never, plain } = page(`<style>
    .a { display: none } .b { visibility: hidden } .c { position: relative; left: -9999px } .d, .e { display: none }
    p:hover .a { display: inline } p:hover .b { visibility: visible } p:hover .c { position: static }
    p:hover { .d { display: inline } } p:hover .e { color: red }
    </style><p id=row>Notes <span class=a><button id=undisplayed>A</button></span><button id=invisible class=b>B</button>
    <button id=away class=c>C</button><button id=nested class=d>D</button><button id=never class=e>E</button>
    <button id=plain>F</button></p>`);
  equal(
    [undisplayed, invisible, away, nested].map((each) => hoverTriggerOf(each) === row),
    [true, true, true, true],
  );
  equal([never, plain].map(hoverTriggerOf), [null, null]);
});
