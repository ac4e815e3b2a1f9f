//! The methods of `list`, `tuple`, `dict` and `set`.

use std::sync::Arc;

use ruff_python_ast::Operator;

use super::{arithmetic, compare, subscript};
use crate::diagnostic::Result;
use crate::pyspark::arguments::{Arg, Args};
use crate::pyspark::exception::value_error;
use crate::pyspark::object::{Dict, Object, Shared};

pub(crate) fn method(receiver: &Object, args: &Args) -> Result<Object> {
    match (receiver, args.name.as_str()) {
        (Object::Dict(entries), _) => dict_method(receiver, entries, args),
        (Object::Set(_), _) => set_method(receiver, args),
        (_, "index") => place_of(receiver, args).map(Object::count),
        (_, "count") => {
            let wanted = args.one("value")?.object;
            receiver
                .items()?
                .iter()
                .map(|item| compare::equal(item, &wanted).map(usize::from))
                .sum::<Result<_>>()
                .map(Object::count)
        }
        (Object::List(items), _) => list_method(receiver, items, args),
        _ => Err(args.unsupported(receiver.type_name())),
    }
}

fn place_of(sequence: &Object, args: &Args) -> Result<usize> {
    let wanted = args.one("value")?.object;
    compare::find(&sequence.items()?, &wanted)?
        .map_or_else(|| Err(value_error(format!("{} is not in {}", wanted.repr()?, sequence.type_name()))), Ok)
}

fn list_method(list: &Object, items: &Shared<Vec<Object>>, args: &Args) -> Result<Object> {
    let len = items.lock().len();
    match args.name.as_str() {
        "append" => args.one("object").map(|item| items.lock().push(item.object))?,
        "extend" => args.one("iterable")?.objects().map(|more| items.lock().extend(more))?,
        "insert" => {
            let [at, item] = args.two("index", "object")?;
            let (at, len) = (at.int()?, len as i64);
            items.lock().insert(if at < 0 { at + len } else { at }.clamp(0, len) as usize, item.object);
        }
        "remove" => place_of(list, args).map(|at| drop(items.lock().remove(at)))?,
        "reverse" => items.lock().reverse(),
        "clear" => items.lock().clear(),
        "copy" => return Ok(Object::list(items.get())),
        "pop" => {
            let index = args.optional("index")?.unwrap_or_else(|| Arg::new(Object::Int(-1), &args.span));
            return subscript::position(&index, len, "pop").map(|at| items.lock().remove(at));
        }
        _ => return Err(args.unsupported("list")),
    }
    Ok(Object::None)
}

/// A new dict from a dict, or from pairs.
pub(crate) fn dict_of(source: &Arg) -> Result<Object> {
    let pair = |pair: &Arg| {
        <[Object; 2]>::try_from(pair.objects()?).map(Into::into).map_err(|_| pair.wrong("a key and a value"))
    };
    Object::dict(source.object.pairs().map_or_else(|| source.items()?.iter().map(pair).collect(), Ok)?)
}

/// The entries that the arguments of `dict` or `update` give.
pub(crate) fn entries(args: &Args) -> Result<Vec<(Object, Object)>> {
    let given = args.positional.first().map(dict_of).transpose()?.and_then(|dict| dict.pairs()).unwrap_or_default();
    Ok(given
        .into_iter()
        .chain(args.keywords.iter().map(|(name, value)| (Object::text(name), value.object.clone())))
        .collect())
}

fn dict_method(dict: &Object, stored: &Shared<Dict>, args: &Args) -> Result<Object> {
    let view = |name, item: fn((Object, Object)) -> Object| {
        Object::View(name, Arc::new(stored.get().into_values().map(item).collect()))
    };
    Ok(match args.name.as_str() {
        "keys" => view("dict_keys", |(key, _)| key),
        "values" => view("dict_values", |(_, value)| value),
        "items" => view("dict_items", |(key, value)| Object::tuple([key, value])),
        "copy" => Object::Dict(Shared::new(stored.get())),
        "update" => {
            for (key, value) in entries(args)? {
                subscript::store(dict, &Arg::new(key, &args.span), Some(value))?;
            }
            Object::None
        }
        name @ ("get" | "setdefault" | "pop") => {
            let ([key], [default]) = args.bind(["key"], ["default"])?;
            let hashed = key.object.key()?;
            let found = stored.lock().get(&hashed).map(|(_, value)| value.clone());
            let value = found.clone().or(default.map(|default| default.object)).unwrap_or(Object::None);
            match name {
                "setdefault" => subscript::store(dict, &key, Some(value.clone()))?,
                "pop" if found.is_some() || args.positional.len() == 1 => subscript::store(dict, &key, None)?,
                _ => {}
            }
            value
        }
        _ => return Err(args.unsupported("dict")),
    })
}

fn set_method(set: &Object, args: &Args) -> Result<Object> {
    let combined = |operator| {
        args.all()?
            .iter()
            .try_fold(set.clone(), |set, other| arithmetic::binary(operator, &set, &Object::set(other.objects()?)?))
    };
    match (set, args.name.as_str()) {
        (_, "union") => combined(Operator::BitOr),
        (_, "intersection") => combined(Operator::BitAnd),
        (_, "difference") => combined(Operator::Sub),
        (_, "issubset") => Ok(Object::Bool(combined(Operator::Sub)?.len() == Some(0))),
        (_, "copy") => Object::set(set.items()?),
        (Object::Set(items), name @ ("add" | "update")) => {
            let given = args.one("element")?;
            for item in if name == "add" { vec![given.object] } else { given.objects()? } {
                let key = item.key()?;
                items.lock().entry(key).or_insert(item);
            }
            Ok(Object::None)
        }
        (Object::Set(items), name @ ("remove" | "discard")) => {
            let item = args.one("element")?.object;
            let key = item.key()?;
            let absent = items.lock().shift_remove(&key).is_none();
            if absent && name == "remove" { Err(subscript::key_error(&item)?) } else { Ok(Object::None) }
        }
        _ => Err(args.unsupported("set")),
    }
}
