//! `spark.sql`, and the Python values that it fills in.

use crate::diagnostic::{Diagnostic, ErrorKind, Language, Result, Span};
use crate::language::pyspark::stdlib::format;
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::Plan;
use crate::plan::syntax::{Existing, TableKind, TermKind};
use crate::value::{Type, print};

impl Machine<'_> {
    /// Each keyword fills its `{name}`: a DataFrame as a view that lasts for this call, and a value as a literal.
    /// `args` fills the markers `:name` or `?`.
    pub(super) fn sql(&mut self, args: &Args) -> Result<Plan> {
        let (mut own, mut filled, mut views) = (args.passing([]), args.passing([]), Vec::new());
        own.positional.clone_from(&args.positional);
        for (name, value) in &args.keywords {
            let text = match &value.object {
                _ if name == "sqlQuery" || name == "args" => {
                    own.keywords.push((name.clone(), value.clone()));
                    continue;
                }
                Object::Frame(plan) => views.push_mut((format!("_{name}_argument"), plan)).0.clone(),
                Object::Int(_) | Object::Float(_) | Object::Bool(_) => value.object.str()?,
                Object::Str(_) => literal(value)?,
                _ => return Err(unsupported(value)),
            };
            filled.keywords.push((name.clone(), value.part(Object::text(text))));
        }
        let ([template], [parameters]) = own.bind(["sqlQuery"], ["args"])?;
        let mut statement = match filled.keywords.is_empty() {
            true => template.sql()?,
            false => Span::source("<sql>", &format::braces(template.text()?, &filled)?, Language::Sql),
        };
        if let Some(parameters) = parameters {
            statement = Span::source("<sql>", &bound(&statement, &parameters)?, Language::Sql);
        }
        for (name, plan) in &views {
            self.host.define(name, plan, TableKind::TempView, Existing::Replace)?;
        }
        let plan = self.host.sql(&statement);
        for (name, _) in views {
            self.host.drop_table(&name);
        }
        self.or_given(plan?, &args.whole)
    }
}

/// The statement with a literal in place of each marker. Spark too does this to the text.
fn bound(statement: &Span, parameters: &Arg) -> Result<String> {
    let (named, listed) = match parameters.object {
        Object::List(_) => (Vec::new(), parameters.items()?),
        _ => (parameters.pairs()?, Vec::new()),
    };
    let (text, mut listed, mut result, mut done) = (statement.text(), listed.iter(), String::new(), 0);
    for marker in crate::language::sql::markers(statement)? {
        let value = match text[marker.clone()].strip_prefix(':') {
            Some(name) => {
                named.iter().find(|(key, _)| key.object.as_text() == Some(name.trim())).map(|(_, value)| value)
            }
            None => listed.next(),
        };
        let value = value.ok_or_else(|| {
            Diagnostic::new("this parameter has no value")
                .at(&statement.slice(marker.clone()))
                .help("give args a dict for markers such as :name, or a list with a value for each ?")
                .kind(ErrorKind::UnboundParameter)
        })?;
        result.extend([&text[done..marker.start], &literal(value)?]);
        done = marker.end;
    }
    Ok(result + &text[done..])
}

fn unsupported(value: &Arg) -> Diagnostic {
    let construct = format!("this {} in spark.sql", value.object.type_name());
    Diagnostic::unsupported(construct).at(&value.span).help("use an f-string")
}

fn literal(given: &Arg) -> Result<String> {
    let term = given.column_or_literal()?;
    let TermKind::Literal(value, ty) = &*term.kind else { return Err(unsupported(given)) };
    let text = print::cell(value, ty);
    Ok(match ty {
        Type::String => format!("'{}'", value.text().replace('\\', "\\\\").replace('\'', "\\'")),
        Type::Double if value.double().is_finite() => text + "D",
        Type::Date | Type::Timestamp => format!("{} '{text}'", ty.sql()),
        Type::Void | Type::Boolean | Type::Int | Type::BigInt => text,
        _ => return Err(unsupported(given)),
    })
}
