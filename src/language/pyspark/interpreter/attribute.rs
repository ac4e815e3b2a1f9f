//! `object.name`.

use std::sync::Arc;

use super::{Machine, import};
use crate::diagnostic::exception::ExceptionKind::AttributeError;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, closest};
use crate::language::pyspark::api::{self, types};
use crate::language::pyspark::exception::{NONE_HELP, raise};
use crate::language::pyspark::names;
use crate::language::pyspark::object::{Facet, Method, Object};
use crate::language::pyspark::stdlib::calendar;

impl Machine<'_> {
    /// `span` covers the object and the name.
    pub(crate) fn attribute(&mut self, object: &Object, name: &str, span: &Span) -> Result<Object> {
        let property = match object {
            Object::Native(path) if (&**path, name) == ("os", "environ") => return Ok(self.environ.clone()),
            Object::Native(path) => return import::attribute(path, name),
            Object::Instance(instance) => return self.instance_attribute(instance, name, span),
            _ if name == "__class__" => Some(Object::native(&object.class())),
            Object::Function(function) if name == "__name__" => Some(Object::text(&function.name)),
            Object::Frame(plan) => self.frame_property(plan, name, span)?,
            Object::Column(column) if !names::has("Column", name) => Some(column.field(name, span)?),
            Object::Facet(Facet::Pandas, _) => return Err(api::no_pandas()),
            Object::Row(row) => row.property(name),
            Object::Type(_) | Object::Field(_) | Object::Schema(_) => types::property(object, name),
            Object::Date(_) | Object::DateTime(_) | Object::TimeDelta(_) => calendar::property(object, name),
            _ => None,
        };
        let is_method = match object {
            Object::Type(_) => true,
            Object::Frame(_) if name == "display" => true,
            Object::Row(row) if row.class.is_some() => name == "_asdict",
            _ => names::has(object.type_name(), name),
        };
        let method = || Object::Method(Arc::new(Method { receiver: object.clone(), name: name.to_owned() }));
        property.or_else(|| is_method.then(method)).ok_or_else(|| no_attribute(object, name))
    }
}

fn no_attribute(object: &Object, name: &str) -> Diagnostic {
    let class = object.type_name();
    let on_record = names::of(class).is_some() || matches!(object, Object::None | Object::Method(_));
    if !on_record || name.starts_with('_') {
        return Diagnostic::unsupported(format!("`{class}.{name}`"));
    }
    let error = raise(AttributeError, format!("'{class}' object has no attribute `{name}`"));
    match object {
        Object::None => error.help(NONE_HELP),
        Object::Method(method) => {
            let error = error.help(format!("`{0}` is a method: call it first, as in .{0}().{name}", method.name));
            match method.receiver {
                Object::Frame(_) => error.help(format!("for a column of that name, write F.col(\"{}\")", method.name)),
                _ => error,
            }
        }
        Object::Str(text) if names::has("Column", name) => {
            error.help(format!("make a Column of the name first: F.col(\"{}\").{name}(...)", text.value))
        }
        Object::Int(_) | Object::Float(_) if names::has("Column", name) => error
            .help(format!("`.{name}` applies to this number alone: put the whole expression in parentheses before it")),
        Object::List(_) if names::has("DataFrame", name) => {
            error.help("collect(), take() and head() give a list of Rows; limit(n) gives a DataFrame")
        }
        Object::Grouped(_) if names::has("DataFrame", name) => {
            error.help("groups become a DataFrame when they are aggregated: add .agg(...) or .count()")
        }
        Object::Window(_) if name == "desc" || name == "asc" => {
            error.help(format!("a direction belongs to a key: orderBy(F.col(\"x\").{name}())"))
        }
        Object::Frame(plan) => {
            let columns = || plan.columns.iter().map(|column| column.name.as_str());
            let error = error.unknown(ErrorKind::UnknownAttribute, name);
            match closest(name, columns().chain(names::all(class))) {
                _ if names::has("Column", name) && name != "name" => {
                    error.help(format!("`{name}` is a method of a Column: look for a misplaced parenthesis before it"))
                }
                Some(known) => error.help(format!("did you mean `{known}`?")),
                None => error.suggest(name, "columns here", columns()),
            }
        }
        Object::Row(row) => error.suggest(name, "fields", row.names()),
        _ => error.suggest(name, "methods", names::all(class)),
    }
}
