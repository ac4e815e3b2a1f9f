//! Maps, each a list of its entries in the order in which they were made.

use itertools::Itertools;

use super::array::list;
use super::{Args, regex};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::catalog::MapFunction::{self, *};
use crate::value::{Fault, Value, print};

pub(crate) fn apply(function: MapFunction, args: &Args) -> Result<Value, Fault> {
    let entries = if matches!(function, Map | FromText) { &[] } else { args[0].list() };
    let made = match function {
        Keys => return Ok(list(args[0].entries().map(|(key, _)| key))),
        Values => return Ok(list(args[0].entries().map(|(_, value)| value))),
        Entries => return Ok(args[0].clone()),
        ContainsKey => return Ok(args[0].entries().any(|(key, _)| *key == args[1]).into()),
        Map => args.chunks(2).map(list).collect(),
        FromArrays if entries.len() != args[1].list().len() => {
            let error =
                Diagnostic::new(format!("there are {} keys for {} values", entries.len(), args[1].list().len()));
            return Err(error
                .help("give as many of each; collect_list drops NULLs, so collect structs of both")
                .into());
        }
        FromArrays => entries.iter().zip(args[1].list()).map(|(key, value)| list([key, value])).collect(),
        FromEntries if entries.contains(&Value::Null) => return Ok(Value::Null),
        FromEntries | Concat => args.iter().flat_map(Value::list).cloned().collect(),
        FromText => {
            let entry = |text: &Value| {
                let mut pair = regex::split(text.text(), args[2].text(), 2)?;
                pair.resize(2, Value::Null);
                Ok(pair.into())
            };
            regex::split(args[0].text(), args[1].text(), -1)?.iter().map(entry).collect::<Result<_, Fault>>()?
        }
    };
    checked(Value::List(made), args)
}

fn checked(map: Value, args: &Args) -> Result<Value, Fault> {
    let keys = || map.entries().map(|(key, _)| key);
    if keys().any(Value::is_null) {
        let error = Diagnostic::new("a map's key cannot be NULL").help("filter such rows out, or use coalesce");
        return Err(error.kind(ErrorKind::NullMapKey).into());
    }
    if let Some(key) = keys().duplicates().next() {
        let key = print::cell(key, &args.result.parts()[0].ty);
        let error = Diagnostic::new(format!("the key {key} stands twice in this map"));
        return Err(error
            .help("aggregate first, so that each key has one value")
            .kind(ErrorKind::DuplicateMapKey)
            .into());
    }
    Ok(map)
}

/// The value under `key`, or NULL.
pub(crate) fn get(map: &Value, key: &Value) -> Value {
    map.entries().find(|(own, _)| *own == key).map(|(_, value)| value.clone()).into()
}
