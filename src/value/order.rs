//! The order of values whose type has one of its own: `'a' = 'A'` under a collation, `1.0 = 1.00`, `'1 day' = '24 hours'`.

use std::cmp::Ordering;

use super::collation::TextOrder;
use super::{Field, Period, Type, Value, numeric};

/// The name of the elements of an array in which NULL is the largest.
const NULLS_LAST: &str = "element, NULLs last";

impl Type {
    /// An array as PostgreSQL compares it.
    pub(crate) fn array_with_nulls_last(element: &Field) -> Self {
        Self::Array(Field { name: NULLS_LAST.to_owned(), ..element.clone() }.into())
    }

    /// Whether its values sort, and are equal, just as they are stored.
    pub(crate) fn sorts_as_stored(&self) -> bool {
        match self {
            Self::Numeric(_) | Self::Enum(_) | Self::Period => false,
            Self::Array(element) if element.name == NULLS_LAST => false,
            _ if let Some(collation) = self.collation() => collation.order == TextOrder::Bytes && !collation.pads,
            _ => self.parts().iter().all(|part| part.ty.sorts_as_stored()),
        }
    }

    pub(crate) fn equals_as_stored(&self) -> bool {
        self.collation().map_or_else(|| self.sorts_as_stored(), |collation| collation.is_exact())
    }
}

/// Bytes that sort as this value does, for a type that is stored as text.
pub(crate) fn text_key(text: &str, ty: &Type) -> Vec<u8> {
    match (ty, ty.collation()) {
        (Type::Numeric(_), _) => numeric::key(text),
        (Type::Enum(labels), _) => labels.position(text).unwrap_or(0).to_be_bytes().into(),
        (_, Some(collation)) => collation.key(text),
        _ => text.into(),
    }
}

/// A value that stands for this one in comparisons and hash tables.
pub(crate) fn key(value: &Value, ty: &Type) -> Value {
    match value {
        _ if ty.sorts_as_stored() => value.clone(),
        Value::Text(text) => text_key(text, ty).into_iter().map(char::from).collect::<String>().into(),
        Value::Decimal(_) => Period::of(value).length().into(),
        Value::List(items) => {
            let part = |(item, part): (&Value, &Field)| match part.name == NULLS_LAST {
                true => Value::List(vec![item.is_null().into(), key(item, &part.ty)]),
                false => key(item, &part.ty),
            };
            Value::List(items.iter().zip(ty.parts().iter().cycle()).map(part).collect())
        }
        _ => value.clone(),
    }
}

pub(crate) fn compare(a: &Value, b: &Value, ty: &Type) -> Ordering {
    if ty.sorts_as_stored() || a == b { a.cmp(b) } else { key(a, ty).cmp(&key(b, ty)) }
}

pub(crate) fn equal(a: &Value, b: &Value, ty: &Type) -> bool {
    a == b || (!ty.equals_as_stored() && compare(a, b, ty).is_eq())
}
