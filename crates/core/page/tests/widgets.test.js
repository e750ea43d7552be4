import { ACTS, CHECKED, PARTIAL } from '../dom/flags.js';
import { standInOf } from '../rules/stand-ins.js';
import { isChecked } from '../aria/states.js';
import { observe } from '../observe/observe.js';
import { equal, page, test } from './harness.js';

const CLIPPED = 'position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)';
const FRAME = 'position: relative; width: 300px; border: 1px solid; cursor: pointer';

function lines(html) {
  page(html);
  const shown = observe({ extent: 'whole' }).nodes.filter(([, role]) => role !== 'generic');
  return shown.map(([, role, name, , , { value, near } = {}]) =>
    [role, name, near && `near ${near}`, value && `= ${value}`].filter(Boolean).join(' '),
  );
}

test('a label stands in for a switch in a clipped wrapper', () => {
  const { label, field } = page(
    `<label id=label><span style="${CLIPPED}"><input id=field type=checkbox role=switch></span>On</label>`,
  );
  equal(standInOf(field), label);
});

test("a chart's marks are named, and its axes keep their text", () => {
  const axis = '<g role=graphics-symbol aria-label=Axis><text y=90>Desk</text></g>';
  const bar = '<path role=graphics-symbol aria-label="Desk: 7" d="M0 0h20v60h-20z"/>';
  equal(lines(`<svg width=90 height=99 role=graphics-document>${axis}${bar}</svg>`), ['text Desk', 'img Desk: 7']);
});

test('two labels with the same words name a field once', () => {
  const labels = '<i id=a hidden>Least</i><i id=b hidden>Least</i>';
  equal(lines(`${labels}<input aria-labelledby="a b">`), ['textbox Least']);
});

test('a cell inside a cell is its content', () => {
  const cell = '<div role=columnheader><div role=columnheader>Size</div></div>';
  const headers = lines(`<div role=grid><div role=row>${cell}</div></div>`).filter((it) => /^columnh/.test(it));
  equal(headers.length, 1);
});

test('a combobox round a combobox that takes no pointer is one widget', () => {
  const html = `<div id=box role=combobox style="${FRAME}"><input id=field role=combobox aria-label=Markets style="pointer-events: none"></div>`;
  equal(lines(html), ['combobox Markets']);
  const { box, field } = page(html);
  equal(standInOf(field), box);
});

test('a thumb stands in for a slider, and its track gets no line', () => {
  const html = `<div style="${FRAME}"><div style="width: 20px; height: 20px; background: red">
    <div style="${CLIPPED}"><input type=range aria-label=Volume value=30></div></div></div>`;
  equal(lines(html), ['slider Volume = 30']);
});

test('a transparent combobox has the drawn value, and its arrow gets no line', () => {
  const html = `<div style="${FRAME}"><span>Chile</span><input role=combobox aria-label=Country style="opacity: 0; width: 2px"><i>▾</i></div>`;
  equal(lines(html), ['combobox Country = Chile']);
});

test('tags are the value, and each button names its tag', () => {
  const tag = (text) => `<span style="background: silver">${text}<button aria-label=Remove>×</button></span>`;
  const html = `<div style="${FRAME}">${tag('Peru')}${tag('Kenya')}<input role=combobox aria-label=Markets style="all: unset; width: 40px"></div>`;
  equal(lines(html), ['button Remove near Peru', 'button Remove near Kenya', 'combobox Markets = Peru, Kenya']);
});

test('a prefix and a placeholder are no value', () => {
  const field = (style) => `<input role=combobox aria-label=To style="all: unset; width: 40px; ${style}">`;
  equal(lines(`<div style="${FRAME}">To: ${field('')}</div>`), ['text To:', 'combobox To']);
  equal(lines(`<div style="${FRAME}"><i class=placeholder style="color: gray">Pick</i>${field('opacity: 0')}</div>`), [
    'combobox To',
  ]);
});

test('the parts of an empty date are shown, though transparent', () => {
  const part = (name, index) => `<span role=spinbutton aria-label=${name} tabindex=${index}>--</span>`;
  const html = `<div style="${FRAME}"><div style="opacity: 0">${part('Month', 0)}/${part('Day', -1)}</div></div>`;
  equal(lines(html), ['spinbutton Month', 'spinbutton Day']);
});

function editor(rows) {
  const at = (row, style, text) =>
    `<div style="position: absolute; top: ${(row % 10) * 20}px; height: 20px; ${style}">${text}</div>`;
  return `<div style="position: relative; width: 400px; height: 200px; cursor: text">
    <textarea aria-label=Code style="${CLIPPED}"></textarea>
    <div style="position: absolute; width: 30px; height: 200px">${rows.map(([row]) => at(row, '', row + 1)).join('')}</div>
    <div style="position: absolute; left: 30px; width: 370px; height: 200px">${rows.map(([row, text]) => at(row, '', text)).join('')}</div></div>`;
}

test('an editor has its lines in the order drawn, indented, without their numbers', () => {
  equal(
    lines(
      editor([
        [3, '42'],
        [0, 'if a:'],
        [1, '&nbsp;&nbsp;b()'],
      ]),
    ),
    ['textbox Code = if a:\n  b()\n\n42'],
  );
});

test('an editor says when it holds more than it draws', () => {
  const isPartial = (first) => {
    page(editor([[first, 'a']]));
    return !!(observe({ extent: 'whole' }).nodes.find((node) => node[3] & ACTS)[3] & PARTIAL);
  };
  equal([isPartial(0), isPartial(50)], [false, true]);
});

test('twins, traps for robots and the fields of a closed panel get no line', () => {
  const twin = '<input type=checkbox aria-hidden=true tabindex=-1 style="opacity: 0; pointer-events: none">';
  equal(lines(`<div><button role=switch>On</button>${twin}</div>`), ['switch On', 'text On']);
  equal(lines('<div>Hello <input aria-label=Trap style="position: absolute; left: -9999px"></div>'), ['text Hello']);
  equal(
    lines(`<div style="${FRAME}; cursor: auto">Open<div style="opacity: 0">Secret <input role=combobox></div></div>`),
    ['text Open'],
  );
});

test('where an input and its attributes disagree, what is drawn wins', () => {
  const { stale, styled, seen } = page(`<style>.styled:checked + b { color: red }</style>
    <input id=stale type=checkbox aria-checked=true style="opacity: 0">
    <input id=styled class=styled type=checkbox aria-checked=true style="opacity: 0">
    <input id=seen type=checkbox aria-checked=true>`);
  equal([stale, styled, seen].map(isChecked), [true, false, false]);
  equal(
    observe({ extent: 'whole' }).nodes.map((node) => node[3] & CHECKED),
    [CHECKED, 0, 0],
  );
  equal(lines('<input role=spinbutton aria-label=Count aria-valuenow=3 value=12>'), ['spinbutton Count = 12']);
});

test('an editable block takes text, whatever its role', () => {
  equal(lines('<p role=document aria-label=Block contenteditable>Rain</p>'), ['textbox Block = Rain']);
});
