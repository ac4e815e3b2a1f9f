//! `Row`, and the named tuples that behave like it.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::language::pyspark::Object;
use crate::language::pyspark::arguments::{Args, flag};
use crate::language::pyspark::exception::{type_error, value_error};
use crate::language::pyspark::limits::Traversal;

/// A tuple whose values may have names. Without them it serves as a class: `Row("a", "b")(1, 2)`.
pub(crate) struct Row {
    /// The name of a named tuple's class.
    pub class: Option<String>,
    pub fields: Option<Arc<[String]>>,
    pub values: Vec<Object>,
}

impl From<Row> for Object {
    fn from(row: Row) -> Self {
        Self::Row(Arc::new(row))
    }
}

impl Row {
    pub(crate) fn new(fields: Option<Arc<[String]>>, values: Vec<Object>) -> Self {
        Self { class: None, fields, values }
    }

    /// `Row(...)`.
    pub(crate) fn construct(args: &Args) -> Result<Object> {
        if args.keywords.is_empty() {
            return Ok(Self::new(None, args.positional.iter().map(|arg| arg.object.clone()).collect()).into());
        }
        if !args.positional.is_empty() {
            return Err(value_error("a Row takes values by position or by name, not both").help("name them all"));
        }
        let (names, values): (Vec<_>, _) =
            args.keywords.iter().map(|(name, arg)| (name.clone(), arg.object.clone())).unzip();
        Ok(Self::new(Some(names.into()), values).into())
    }

    /// Calls a row of names.
    pub(crate) fn instantiate(&self, args: &Args) -> Result<Object> {
        let names: Vec<String> = self.values.iter().map(Object::str).collect::<Result<_>>()?;
        let slots = args.slots(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let values = slots.into_iter().zip(&names).map(|(arg, name)| Ok(arg.ok_or_else(|| args.missing(name))?.object));
        let values = values.collect::<Result<_>>()?;
        Ok(Self { class: self.class.clone(), fields: Some(names.into()), values }.into())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(|fields| fields.iter()).map(String::as_str)
    }

    fn get(&self, name: &str) -> Option<Object> {
        self.names().zip(&self.values).find(|(field, _)| *field == name).map(|(_, value)| value.clone())
    }

    /// `row["name"]`.
    pub(crate) fn field(&self, name: &str) -> Result<Object> {
        self.get(name)
            .ok_or_else(|| value_error(format!("this Row has no field `{name}`")).suggest(name, "fields", self.names()))
    }

    /// `row.name`. The methods of a tuple come first, so `row.count` is not the column of that name.
    pub(crate) fn property(&self, name: &str) -> Option<Object> {
        match name {
            "__fields__" => Some(Object::list(self.names().map(Object::text))),
            "count" | "index" if self.class.is_none() => None,
            _ => self.get(name),
        }
    }

    pub(crate) fn as_dict(&self, args: &Args) -> Result<Object> {
        self.dict(flag(args.optional("recursive")?)?, &mut Traversal::default())
    }

    fn dict(&self, recursive: bool, walk: &mut Traversal) -> Result<Object> {
        fn inner(object: &Object, walk: &mut Traversal) -> Result<Object> {
            walk.visit(|walk| match object {
                Object::Row(row) => row.dict(true, walk),
                Object::List(items) => {
                    items.get().iter().map(|item| inner(item, walk)).collect::<Result<Vec<_>>>().map(Object::list)
                }
                _ => Ok(object.clone()),
            })
        }
        if self.fields.is_none() {
            return Err(type_error("this Row has no names").help("give them, as in Row(id=1)"));
        }
        let values = self.values.iter().map(|value| if recursive { inner(value, walk) } else { Ok(value.clone()) });
        Object::dict(self.names().map(Object::text).zip(values.collect::<Result<Vec<_>>>()?))
    }
}
