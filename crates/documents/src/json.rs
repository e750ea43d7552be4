//! The lists of records in JSON, or in JSON Lines.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use tabhand_snapshot::{Cell, Grid, MAX_CELLS};

use crate::NoTable;

/// An answer wraps its records in a few objects at most.
const MAX_DEPTH: usize = 4;

pub(crate) fn grids(text: &str) -> Result<Vec<Grid>, NoTable> {
    let values: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = values.map_err(|error| NoTable::BadJson(error.to_string()))?;
    let whole = if values.len() == 1 { values.remove(0) } else { Value::Array(values) };
    let mut lists = Vec::new();
    find_lists(&whole, "", 0, &mut lists);
    if lists.is_empty() {
        lists.push((String::new(), std::slice::from_ref(&whole)));
    }
    lists.into_iter().map(|(name, items)| grid(name, items)).collect()
}

fn path(outer: &str, key: &str) -> String {
    if outer.is_empty() { key.into() } else { format!("{outer} / {key}") }
}

fn find_lists<'a>(value: &'a Value, name: &str, depth: usize, found: &mut Vec<(String, &'a [Value])>) {
    match value {
        Value::Array(items) if depth == 0 || items.iter().any(|item| item.is_object() || item.is_array()) => {
            found.push((name.into(), items));
        }
        Value::Object(fields) if depth < MAX_DEPTH => {
            fields.iter().for_each(|(key, field)| find_lists(field, &path(name, key), depth + 1, found));
        }
        _ => {}
    }
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::default(),
        Value::String(text) => text.clone().into(),
        value => Cell { text: value.to_string(), number: value.as_number().cloned(), ..Cell::default() },
    }
}

/// An inner object's fields are columns of their own.
fn flatten(fields: &Map<String, Value>, outer: &str, each: &mut impl FnMut(String, Cell)) {
    for (key, value) in fields {
        match value {
            Value::Object(inner) if outer.is_empty() && !key.is_empty() => flatten(inner, key, each),
            value => each(path(outer, key), cell(value)),
        }
    }
}

fn grid(name: String, items: &[Value]) -> Result<Grid, NoTable> {
    if let Some(rows) = items.iter().map(Value::as_array).collect::<Option<Vec<_>>>() {
        return Ok(Grid {
            name,
            rows: rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
            ..Grid::default()
        });
    }
    let (mut places, mut rows) = (HashMap::<String, usize>::new(), vec![Vec::<Cell>::new()]);
    for item in items {
        let mut row = Vec::new();
        let mut put = |key: String, cell: Cell| {
            let place = *places.entry(key).or_insert_with_key(|key| {
                rows[0].push(key.clone().into());
                rows[0].len() - 1
            });
            row.resize(row.len().max(place + 1), Cell::default());
            row[place] = cell;
        };
        match item {
            Value::Object(fields) => flatten(fields, "", &mut put),
            value => put("value".into(), cell(value)),
        }
        rows.push(row);
        if rows.len() * places.len() > MAX_CELLS {
            return Err(NoTable::TooLarge);
        }
    }
    // A field that is null where others hold an object is no column beside theirs.
    let outers: HashSet<&str> = places.keys().filter_map(|key| Some(key.split_once(" / ")?.0)).collect();
    for place in outers.into_iter().filter_map(|outer| places.get(outer).copied()) {
        if rows[1..].iter().all(|row| row.get(place).is_none_or(|cell| cell.text.is_empty())) {
            rows[0][place].text.clear();
        }
    }
    Ok(Grid { name, rows, starts_with_header: true, ..Grid::default() })
}
