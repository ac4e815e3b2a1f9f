//! `container[key]` and `container[start:stop:step]` on plain values.

use crate::diagnostic::exception::ExceptionKind::{IndexError, KeyError};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{misuse, raise, value_error};
use crate::language::pyspark::{Arg, Object};

/// The place that an index means among `len` items. A negative one counts from the end.
pub(crate) fn position(index: &Arg, len: usize, owner: &str) -> Result<usize> {
    let at = i128::from(index.int()?);
    let at = usize::try_from(if at < 0 { at + len as i128 } else { at }).ok().filter(|at| *at < len);
    at.ok_or_else(|| {
        raise(IndexError, format!("{owner} index out of range"))
            .help(format!("its length is {len}, and indexes count from 0"))
    })
}

pub(crate) fn key_error(key: &Object) -> Result<Diagnostic> {
    Ok(raise(KeyError, key.repr()?).help("test with `in`, or use .get(key)"))
}

pub(crate) fn load(container: &Object, key: &Arg) -> Result<Object> {
    let at = || position(key, container.len().unwrap_or(0), container.type_name());
    match (container, key.object.as_text()) {
        (Object::Dict(entries), _) => {
            let hashed = key.object.key()?;
            let found = entries.lock().get(&hashed).map(|(_, value)| value.clone());
            found.map_or_else(|| Err(key_error(&key.object)?), Ok)
        }
        (Object::Row(row), Some(name)) => row.field(name),
        (Object::Row(row), None) => Ok(row.values[at()?].clone()),
        (Object::Schema(fields), Some(name)) => {
            let found = fields.get().into_iter().find(|field| field.name == name);
            found.map_or_else(|| Err(key_error(&key.object)?), |field| Ok(Object::Field(field.into())))
        }
        (Object::List(items), _) => at().map(|at| items.lock()[at].clone()),
        (Object::Tuple(items), _) => Ok(items[at()?].clone()),
        (Object::Str(text), _) => Ok(Object::text(text.value.chars().skip(at()?).take(1).collect::<String>())),
        (Object::Range(start, _, step), _) => Ok(Object::Int(i128::from(*start) + at()? as i128 * i128::from(*step))),
        (Object::Schema(_), None) => Ok(container.items()?.swap_remove(at()?)),
        _ => Err(not_subscriptable(container)),
    }
}

fn not_subscriptable(container: &Object) -> Diagnostic {
    misuse(container, format!("'{}' object is not subscriptable", container.type_name()))
}

/// Sets an item, or deletes it.
pub(crate) fn store(container: &Object, key: &Arg, value: Option<Object>) -> Result<()> {
    let at = || position(key, container.len().unwrap_or(0), "list assignment");
    let refusal = || misuse(container, format!("'{}' object does not support item assignment", container.type_name()));
    match (container, value) {
        (Object::List(items), Some(value)) => at().map(|at| items.lock()[at] = value),
        (Object::List(items), None) => at().map(|at| drop(items.lock().remove(at))),
        (Object::Dict(entries), Some(value)) => {
            let hashed = key.object.key()?;
            entries.lock().entry(hashed).or_insert((key.object.clone(), Object::None)).1 = value;
            Ok(())
        }
        (Object::Dict(entries), None) => {
            load(container, key)?;
            key.object.key().map(|hashed| drop(entries.lock().shift_remove(&hashed)))
        }
        (Object::Frame(_), _) => {
            let name = key.span.one_line();
            Err(refusal().help(format!("that is pandas; in PySpark write df = df.withColumn({name}, ...)")))
        }
        _ => Err(refusal()),
    }
}

pub(crate) fn slice(container: &Object, bounds: &[Arg; 3]) -> Result<Object> {
    if !matches!(container, Object::Str(_) | Object::List(_) | Object::Tuple(_) | Object::Row(_) | Object::Range(..)) {
        return Err(not_subscriptable(container));
    }
    let [start, stop, step] = bounds.each_ref().map(|bound| (!bound.object.is_none()).then(|| bound.int()).transpose());
    let (items, step) = (container.items()?, step?.unwrap_or(1));
    if step == 0 {
        return Err(value_error("slice step cannot be zero"));
    }
    let len = items.len() as i64;
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let place = |bound: i64| if bound < 0 { bound + len } else { bound }.clamp(low, high);
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let (start, stop) = (start?.map_or(first, place), stop?.map_or(last, place));
    if let Object::Range(first, _, stride) = *container {
        let value = |at: i64| at.checked_mul(stride)?.checked_add(first);
        let range = || Some(Object::Range(value(start)?, value(stop)?, step.checked_mul(stride)?));
        return range().ok_or_else(|| Diagnostic::unsupported("a range beyond 64 bits"));
    }
    let places = std::iter::successors(Some(start), |at| at.checked_add(step));
    let chosen =
        places.take_while(|at| if step > 0 { *at < stop } else { *at > stop }).map(|at| items[at as usize].clone());
    Ok(match container {
        Object::Str(_) => Object::text(chosen.map(|letter| letter.str()).collect::<Result<String>>()?),
        Object::List(_) => Object::list(chosen),
        _ => Object::tuple(chosen),
    })
}
