//! The methods of `list`, `tuple`, `dict` and `set`.

use ruff_python_ast::Operator;

use super::{arithmetic, compare, subscript};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::value_error;
use crate::language::pyspark::object::{Dict, DictView, Object, Shared};
use crate::language::pyspark::{Arg, Args, Machine, limits};

pub(crate) fn method(receiver: &Object, args: &Args) -> Result<Object> {
    match (receiver, args.name.as_str()) {
        (Object::Dict(entries), _) => dict_method(receiver, entries, args),
        (Object::Set(_), _) => set_method(receiver, args),
        (_, "index") if args.positional.len() > 1 => {
            Err(Diagnostic::unsupported("a start in `index`").help("slice it first"))
        }
        (_, "index") => place_of(receiver, args).map(Object::count),
        (_, "count") => {
            let wanted = args.one("value")?.object;
            let matches = receiver.items()?.into_iter().map(|item| compare::equal(&item, &wanted).map(usize::from));
            matches.sum::<Result<_>>().map(Object::count)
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

fn pair(pair: &Arg) -> Result<(Object, Object)> {
    <[Object; 2]>::try_from(pair.objects()?).map(Into::into).map_err(|_| pair.wrong("a key and a value"))
}

impl Machine<'_> {
    /// `extend` and `update`. Each item goes in before the next is worked out, which may look at what is there.
    pub(crate) fn extend(&mut self, collection: &Object, more: &Arg) -> Result<()> {
        let source = match (collection, &more.object) {
            (Object::Dict(_), Object::Dict(entries)) => Object::View(DictView::Items, entries.clone()),
            // A list that is added to itself doubles once.
            (_, Object::List(items)) => Object::tuple(items.get()),
            (_, other) => other.clone(),
        };
        let items = self.iterate(&more.part(source))?;
        while let Some(item) = self.advance(&items)? {
            match collection {
                Object::List(list) => list.lock().push(item),
                Object::Set(set) => {
                    let key = item.key()?;
                    set.lock().entry(key).or_insert(item);
                }
                _ => {
                    let (key, value) = pair(&more.part(item))?;
                    subscript::store(collection, &more.part(key), Some(value))?;
                }
            }
            limits::ITEMS.check(collection.len().unwrap_or(0))?;
        }
        Ok(())
    }
}

/// A new dict from a dict, or from pairs.
pub(crate) fn dict_of(source: &Arg) -> Result<Object> {
    Object::dict(source.object.pairs().map_or_else(|| source.items()?.iter().map(pair).collect(), Ok)?)
}

/// The entries that the arguments of `dict` give.
pub(crate) fn entries(args: &Args) -> Result<Vec<(Object, Object)>> {
    let given = args.positional.first().map(dict_of).transpose()?.and_then(|dict| dict.pairs()).unwrap_or_default();
    let keywords = args.keywords.iter().map(|(name, value)| (Object::text(name), value.object.clone()));
    Ok(given.into_iter().chain(keywords).collect())
}

fn dict_method(dict: &Object, stored: &Shared<Dict>, args: &Args) -> Result<Object> {
    Ok(match args.name.as_str() {
        "keys" => Object::View(DictView::Keys, stored.clone()),
        "values" => Object::View(DictView::Values, stored.clone()),
        "items" => Object::View(DictView::Items, stored.clone()),
        "copy" => Object::Dict(Shared::new(stored.get())),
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
        args.all()?.iter().try_fold(Object::set(set.items()?)?, |set, other| {
            arithmetic::binary(operator, &set, &Object::set(other.objects()?)?)
        })
    };
    match (set, args.name.as_str()) {
        (_, "union") => combined(Operator::BitOr),
        (_, "intersection") => combined(Operator::BitAnd),
        (_, "difference") => combined(Operator::Sub),
        (_, "issubset") => Ok(Object::Bool(combined(Operator::Sub)?.len() == Some(0))),
        (_, "copy") => Object::set(set.items()?),
        (Object::Set(items), name @ ("add" | "remove" | "discard")) => {
            let item = args.one("element")?.object;
            let key = item.key()?;
            if name == "add" {
                items.lock().entry(key).or_insert(item);
            } else if items.lock().shift_remove(&key).is_none() && name == "remove" {
                return Err(subscript::key_error(&item)?);
            }
            Ok(Object::None)
        }
        _ => Err(args.unsupported("set")),
    }
}
