//! Equality, order and hashing.

use std::cmp::Ordering;
use std::sync::Arc;

use bigdecimal::ToPrimitive;
use itertools::Itertools;
use ruff_python_ast::CmpOp;

use super::number;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::Object;
use crate::language::pyspark::api::{column, types};
use crate::language::pyspark::exception::{misuse, type_error};
use crate::language::pyspark::limits::Traversal;
use crate::language::pyspark::object::DictView::{Keys, Values};
use crate::value::Value;

pub(crate) fn holds(operator: CmpOp, left: &Object, right: &Object) -> Result<bool> {
    let ordered = |test: fn(Ordering) -> bool| Ok(order(left, right, &mut Traversal::default())?.is_some_and(test));
    match operator {
        CmpOp::Eq => equal(left, right),
        CmpOp::NotEq => equal(left, right).map(|equal| !equal),
        CmpOp::Lt => ordered(Ordering::is_lt),
        CmpOp::LtE => ordered(Ordering::is_le),
        CmpOp::Gt => ordered(Ordering::is_gt),
        CmpOp::GtE => ordered(Ordering::is_ge),
        CmpOp::Is | CmpOp::IsNot if may_be_shared(left, right)? => {
            Err(Diagnostic::unsupported(format!("`is` on two equal values of type {}", left.type_name()))
                .help("write == or !=: whether they are one object is up to Python"))
        }
        CmpOp::Is => Ok(identical(left, right)),
        CmpOp::IsNot => Ok(!identical(left, right)),
        CmpOp::In => contains(right, left),
        CmpOp::NotIn => contains(right, left).map(|found| !found),
    }
}

/// Whether two objects are equal values, of which Python may keep one copy or two. It has one of each small int.
fn may_be_shared(a: &Object, b: &Object) -> Result<bool> {
    use Object::*;
    Ok(match a {
        Int(-5..=256) => false,
        Tuple(_) if identical(a, b) => false,
        Int(_) | Float(_) | Decimal(_) | Str(_) | Date(_) | DateTime(_) | TimeDelta(_) | Range(..) | Tuple(_) => {
            a.type_name() == b.type_name() && (is_nan(a) && is_nan(b) || equal(a, b)?)
        }
        _ => false,
    })
}

fn is_nan(object: &Object) -> bool {
    object.as_float().is_some_and(f64::is_nan)
}

/// In a collection, NaN is equal to itself, but not to another NaN.
fn nan_in_collection() -> Diagnostic {
    Diagnostic::unsupported("comparing NaN inside a list, a tuple, a set or a dict").help("test it with math.isnan")
}

fn same_item(a: &Object, b: &Object, walk: &mut Traversal) -> Result<bool> {
    if is_nan(a) && is_nan(b) { Err(nan_in_collection()) } else { same(a, b, walk) }
}

fn identical(a: &Object, b: &Object) -> bool {
    use Object::*;
    match (a, b) {
        (None, None) => true,
        (Bool(a), Bool(b)) => a == b,
        (Int(a), Int(b)) => a == b,
        (Str(a), Str(b)) => a.value == b.value,
        (Native(a), Native(b)) => a == b,
        (List(a), List(b)) => a.address() == b.address(),
        (Dict(a), Dict(b)) => a.address() == b.address(),
        (Set(a), Set(b)) => a.address() == b.address(),
        (Tuple(a), Tuple(b)) => Arc::ptr_eq(a, b),
        (Function(a), Function(b)) => Arc::ptr_eq(a, b),
        (Instance(a), Instance(b)) => Arc::ptr_eq(a, b),
        (Column(a), Column(b)) => Arc::ptr_eq(a, b),
        (Window(a), Window(b)) => Arc::ptr_eq(a, b),
        (Row(a), Row(b)) => Arc::ptr_eq(a, b),
        (Iterator(a), Iterator(b)) => a.address() == b.address(),
        (Schema(a), Schema(b)) => a.address() == b.address(),
        (Frame(a), Frame(b)) => a.is(b),
        _ => false,
    }
}

fn contains(container: &Object, item: &Object) -> Result<bool> {
    match (container, item.as_text()) {
        (Object::Str(text), Some(part)) => Ok(text.value.contains(part)),
        (Object::Str(_), None) => Err(misuse(item, "'in <string>' requires string as left operand")),
        (Object::Dict(entries) | Object::View(Keys, entries), _) => {
            item.key().map(|key| entries.lock().contains_key(&key))
        }
        (Object::Set(items), _) => item.key().map(|key| items.lock().contains_key(&key)),
        (Object::Row(row), name) if row.fields.is_some() && row.class.is_none() => {
            Ok(row.names().any(|field| Some(field) == name))
        }
        _ => find(&container.items()?, item).map(|at| at.is_some()),
    }
}

pub(crate) fn find(items: &[Object], wanted: &Object) -> Result<Option<usize>> {
    let mut walk = Traversal::default();
    for (at, item) in items.iter().enumerate() {
        if same_item(item, wanted, &mut walk)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

pub(crate) fn equal(a: &Object, b: &Object) -> Result<bool> {
    same(a, b, &mut Traversal::default())
}

fn same(a: &Object, b: &Object, walk: &mut Traversal) -> Result<bool> {
    use Object::*;
    let mut all_same = |pairs: &mut dyn std::iter::Iterator<Item = (Object, Option<Object>)>| -> Result<bool> {
        for (a, b) in pairs {
            if !b.map_or(Ok(false), |b| walk.visit(|walk| same_item(&a, &b, walk)))? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    match (a, b) {
        _ if identical(a, b) => Ok(true),
        (Column(_), _) | (_, Column(_)) => Err(column::not_a_bool()),
        (Instance(_), Instance(_)) => Err(Diagnostic::unsupported("comparing objects of the program's own classes")),
        (List(_), List(_)) | (Tuple(_) | Row(_), Tuple(_) | Row(_)) | (Range(..), Range(..)) => {
            Ok(a.len() == b.len() && all_same(&mut a.items()?.into_iter().zip(b.items()?.into_iter().map(Some)))?)
        }
        (View(Values, _), _) | (_, View(Values, _)) => Ok(false),
        (View(..), View(..) | Set(_)) | (Set(_), View(..)) => {
            let contained = |item: &Object| contains(b, item);
            Ok(a.len() == b.len()
                && a.items()?.iter().map(contained).process_results(|mut found| found.all(|found| found))?)
        }
        (Dict(a), Dict(b)) => {
            let (a, b) = (a.get(), b.get());
            let mut pairs =
                a.iter().map(|(key, (_, value))| (value.clone(), b.get(key).map(|(_, value)| value.clone())));
            Ok(a.len() == b.len() && all_same(&mut pairs)?)
        }
        (Set(a), Set(b)) => {
            let (a, b) = (a.get(), b.get());
            Ok(a.len() == b.len() && a.keys().all(|key| b.contains_key(key)))
        }
        (Type(_) | Schema(_), Type(_) | Schema(_)) => {
            Ok(types::as_type(a).as_ref().map(types::repr) == types::as_type(b).as_ref().map(types::repr))
        }
        (Field(a), Field(b)) => Ok(types::field_repr(a) == types::field_repr(b)),
        (Native(path), Str(_) | Int(_) | Bool(_)) | (Str(_) | Int(_) | Bool(_), Native(path)) => {
            Err(Diagnostic::unsupported(format!("this use of `{path}`")))
        }
        _ => Ok(scalar_order(a, b) == Some(Some(Ordering::Equal))),
    }
}

/// The outer None says that the two are not scalars of one kind, and the inner that one is NaN.
fn scalar_order(a: &Object, b: &Object) -> Option<Option<Ordering>> {
    use Object::{Date, DateTime, Decimal, Float, Int, Str, TimeDelta};
    Some(match (a, b) {
        (Int(a), Int(b)) => a.partial_cmp(b),
        (Str(a), Str(b)) => a.value.partial_cmp(&b.value),
        (Date(a), Date(b)) => a.partial_cmp(b),
        (DateTime(a), DateTime(b)) => a.partial_cmp(b),
        (TimeDelta(a), TimeDelta(b)) => a.partial_cmp(b),
        (Decimal(_), _) | (_, Decimal(_)) | (Int(_), Float(_)) | (Float(_), Int(_)) => {
            let finite = |object: &Object| if matches!(object, Decimal(_)) { Some(0.0) } else { object.as_float() };
            match number::exact(a).zip(number::exact(b)) {
                Some((a, b)) => a.partial_cmp(&b),
                None => finite(a)?.partial_cmp(&finite(b)?),
            }
        }
        _ => a.as_float()?.partial_cmp(&b.as_float()?),
    })
}

/// None if NaN decides it.
pub(crate) fn order(a: &Object, b: &Object, walk: &mut Traversal) -> Result<Option<Ordering>> {
    use Object::{Column, List, Method, Native, Row, Set, Tuple};
    match (a, b) {
        (List(_), List(_)) | (Tuple(_) | Row(_), Tuple(_) | Row(_)) => {
            for (a, b) in a.items()?.iter().zip(&b.items()?) {
                if !walk.visit(|walk| same_item(a, b, walk))? {
                    return walk.visit(|walk| order(a, b, walk));
                }
            }
            Ok(a.len().partial_cmp(&b.len()))
        }
        (Set(_), Set(_)) => Err(Diagnostic::unsupported("< and > on sets").help("use issubset")),
        (Column(_), _) | (_, Column(_)) => {
            Err(column::no_truth().help("to choose among columns, write F.greatest or F.least"))
        }
        _ => scalar_order(a, b).ok_or_else(|| {
            let message = format!("cannot order '{}' and '{}'", a.type_name(), b.type_name());
            match (a, b) {
                (odd @ (Native(_) | Method(_)), _) | (_, odd @ (Native(_) | Method(_))) => misuse(odd, message),
                _ => type_error(message).help("compare values of one type; for a column, write F.col(\"name\")"),
            }
        }),
    }
}

impl Object {
    /// A form that is the same for two objects just if they are equal, for the keys of a dict or a set.
    pub(crate) fn key(&self) -> Result<Value> {
        self.walk_key(&mut Traversal::default())
    }

    fn walk_key(&self, walk: &mut Traversal) -> Result<Value> {
        let tagged = |text: String| Value::List(vec![Value::Bool(true), text.into()]);
        Ok(match self {
            Self::None => Value::Null,
            Self::Str(text) => text.value.clone().into(),
            Self::Int(number) => Value::Decimal(*number),
            Self::Float(number) if number.is_nan() => return Err(nan_in_collection()),
            Self::Bool(_) | Self::Float(_) | Self::Decimal(_) => match number::exact(self) {
                Some(exact) if let Some(whole) = exact.to_i128().filter(|_| exact.is_integer()) => {
                    Value::Decimal(whole)
                }
                Some(exact) => tagged(exact.normalized().to_string()),
                None => tagged(self.repr()?),
            },
            Self::Tuple(_) | Self::Row(_) => {
                let items = self.items()?;
                let keys = items.iter().map(|item| {
                    walk.spend(item.weight())?;
                    walk.visit(|walk| item.walk_key(walk))
                });
                Value::List(keys.collect::<Result<_>>()?)
            }
            Self::Date(_) | Self::DateTime(_) | Self::TimeDelta(_) | Self::Type(_) => tagged(self.repr()?),
            Self::Native(path) => tagged(path.to_string()),
            Self::List(_) | Self::Dict(_) | Self::Set(_) | Self::Column(_) => {
                return Err(type_error(format!("unhashable type: '{}'", self.type_name()))
                    .help("use a string or a tuple as the key"));
            }
            _ => return Err(Diagnostic::unsupported(format!("a {} as a key", self.type_name()))),
        })
    }
}
