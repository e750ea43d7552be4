import { CHECKED, DISABLED, MIXED } from '../dom/flags.js';
import { meaningOf } from '../aria/meaning.js';
import { nameOf } from '../aria/names.js';
import { roleOf } from '../aria/roles.js';
import { statesOf } from '../aria/states.js';
import { editorText, valueOf } from '../aria/values.js';
import { equal, page, test } from './harness.js';

test('roles come from tags and attributes, and a control cannot lose its own', () => {
  const elements = page(`<a id=a href=/>a</a><a id=b>a</a><div id=c role="unknown tab"></div>
    <button id=d role=presentation></button><select id=e multiple></select><div id=f contenteditable></div>`);
  equal(Object.values(elements).map(roleOf), ['link', '', 'tab', 'button', 'listbox', 'textbox']);
});

test('a table of one row is a layout', () => {
  const elements = page('<table id=a><tr><td>a<td>b</table><table id=b><tr><th>a<tr><td>b</table>');
  equal(Object.values(elements).map(roleOf), ['', 'table']);
});

test('a name comes from the first source that has one', () => {
  const { a, b, c, d } = page(`<p id=hint hidden>Referenced</p>
    <input id=a aria-labelledby=hint aria-label=Labelled><label>Wrapped <input id=b aria-label=Labelled></label>
    <label>Wrapped <input id=c placeholder=Placeholder></label><input id=d placeholder=Placeholder>`);
  equal(
    [a, b, c, d].map((each) => nameOf(each, false)),
    ['Referenced', 'Labelled', 'Wrapped', 'Placeholder'],
  );
});

test('a field inside a label gives its value, unless that is a password', () => {
  const { a } = page(
    '<label><input id=a type=checkbox> Every <input value=5> days <input type=password value=x></label>',
  );
  equal(nameOf(a, false), 'Every 5 days');
});

test('an unnamed control gets a guess', () => {
  const { a, b } = page('<button id=a><i class="fa fa-trash"></i></button><div>Postcode <input id=b></div>');
  equal([meaningOf(a, 'button', true).icon, meaningOf(b, 'textbox', true).near], ['trash', 'Postcode']);
});

test('states come from properties and ancestors', () => {
  const { a, b } = page('<fieldset disabled><input id=a type=checkbox checked></fieldset><input id=b type=checkbox>');
  b.indeterminate = true;
  equal([statesOf(a, 'input'), statesOf(b, 'input')], [CHECKED | DISABLED, MIXED]);
});

test('a password stays hidden after the page reveals it', () => {
  const { a } = page('<input id=a type=password value=secret>');
  const before = valueOf(a, 'textbox');
  a.type = 'text';
  equal([before, valueOf(a, 'textbox')], [null, null]);
});

test('an editor has one line break a line', () => {
  const { a } = page('<div id=a contenteditable><p>one</p><p><br></p><p>two<br>three</p></div>');
  equal(editorText(a), 'one\n\ntwo\nthree');
});
