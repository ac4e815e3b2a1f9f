//! A dict crosses between Python and the JVM as a `java.util.HashMap`, and comes out in the order of its buckets.

use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Type, Value};

pub(crate) fn text_hash(text: &str) -> u32 {
    text.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

pub(crate) fn bucket(hash: u32, capacity: usize) -> usize {
    (hash ^ (hash >> 16)) as usize % capacity
}

/// A dict's entries as the JVM reads them: last to first into one map, which is then copied into a tighter one.
pub(crate) fn received(mut entries: Vec<(Value, Value)>, key: &Type) -> Result<Vec<(Value, Value)>> {
    let count = entries.len();
    entries.reverse();
    for capacity in [grown(16, count), (count * 4 / 3 + 1).next_power_of_two()] {
        arrange(&mut entries, key, capacity)?;
    }
    Ok(entries)
}

/// A map's entries as Python gets them.
pub(crate) fn sent<'a>(mut entries: Vec<(&'a Value, &'a Value)>, key: &Type) -> Result<Vec<(&'a Value, &'a Value)>> {
    let capacity = grown(entries.len().next_power_of_two(), entries.len());
    arrange(&mut entries, key, capacity).map(|()| entries)
}

/// The buckets of a map that began with `capacity`, once it holds `count` entries.
fn grown(capacity: usize, count: usize) -> usize {
    capacity.max((count * 4).div_ceil(3).next_power_of_two())
}

fn arrange<V: std::borrow::Borrow<Value>>(entries: &mut [(V, V)], key: &Type, capacity: usize) -> Result<()> {
    let hash = |key: &Value| match key {
        Value::Int(number) => i32::try_from(*number).map_or((number ^ (number >> 32)) as u32, |small| small as u32),
        _ => text_hash(key.text()),
    };
    if entries.len() > 1 && *key != Type::String && !key.is_integer() {
        return Err(Diagnostic::unsupported(format!("passing a map with {} keys to or from Python", key.sql()))
            .help("use strings or integers as its keys"));
    }
    entries.sort_by_key(|(key, _)| bucket(hash(key.borrow()), capacity));
    Ok(())
}
