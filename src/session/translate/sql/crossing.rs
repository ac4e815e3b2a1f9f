//! What is written otherwise when a query goes from one engine to another.

use itertools::Itertools;

use super::SqlWriter;
use crate::diagnostic::DialectName::{self, MySql, Postgres, Spark};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::print::sql::{self, program_name_in};
use crate::plan::catalog::{
    AggregateFunction as Aggregate, CalendarFunction as Calendar, ConditionalFunction as Conditional,
    DateFunction as Date, Function, MathFunction, NumericFunction, Operator, SearchFunction, TextFunction,
};
use crate::plan::{Call, Expr, SortKey, dialect};
use crate::session::translate::Data;
use crate::session::translate::rewrite::given_arguments;
use crate::session::translate::text::{Fragment, Precedence};
use crate::value::{Collation, Notation, Period, Type, Value, datetime, print};

/// Names that mean the same, although each engine has a computation of its own behind them.
const NAMESAKES: &str = "round floor ceil sign sqrt power exp ln upper lower left right lpad rpad substring substr \
    replace split_part concat_ws extract date_trunc";

fn no_form(what: impl std::fmt::Display, to: DialectName) -> Diagnostic {
    Diagnostic::unsupported(format!("translating {what} to {to}")).help(format!("write this part for {to} yourself"))
}

/// A type as CREATE TABLE takes it. Text keeps its collation where the engine has it.
fn declared(ty: &Type, to: DialectName) -> Result<String> {
    Ok(match ty {
        Type::Decimal(precision, scale) => format!("DECIMAL({precision}, {scale})"),
        Type::Numeric(None) if to == Postgres => "NUMERIC".to_owned(),
        Type::Numeric(scale) => format!("DECIMAL(38, {})", scale.unwrap_or(16)),
        _ => match (ty, ty.collation().filter(|_| *ty != Type::String).unwrap_or(Collation::BYTES)) {
            (Type::Boolean, _) => "BOOLEAN",
            (Type::TinyInt | Type::SmallInt, _) => "SMALLINT",
            (Type::Int, _) => "INT",
            (Type::BigInt | Type::Unsigned(_), _) => "BIGINT",
            (Type::Float, _) => to.pick("FLOAT", "REAL", "FLOAT"),
            (Type::Double, _) => to.pick("DOUBLE", "DOUBLE PRECISION", "DOUBLE"),
            (Type::Date, _) => "DATE",
            (Type::Timestamp | Type::TimestampNtz, _) => to.pick("TIMESTAMP", "TIMESTAMP", "DATETIME"),
            (Type::Time, _) if to != Spark => "TIME",
            (Type::Period, _) if to == Postgres => "INTERVAL",
            _ if !ty.is_text() && *ty != Type::Void => return Err(no_form(format!("the type {}", ty.sql()), to)),
            (_, Collation::BYTES) => to.pick("STRING", "TEXT COLLATE \"C\"", "TEXT COLLATE utf8mb4_0900_bin"),
            (_, Collation::ENGLISH) => to.pick("STRING", "TEXT", "TEXT COLLATE utf8mb4_0900_as_cs"),
            _ => to.pick("STRING", "TEXT", "TEXT"),
        }
        .to_owned(),
    })
}

pub(super) fn cast(text: &str, ty: &Type, to: DialectName) -> Result<String> {
    let name = match ty {
        _ if ty.is_text() => to.pick("STRING", "TEXT", "CHAR").to_owned(),
        _ if to == MySql && (ty.is_integer() || *ty == Type::Boolean) => "SIGNED".to_owned(),
        _ => declared(ty, to)?,
    };
    Ok(format!("CAST({text} AS {name})"))
}

pub(super) fn literal(value: &Value, ty: &Type, to: DialectName) -> Result<String> {
    let text = || Notation::Postgres.print(value, if *ty == Type::Timestamp { &Type::TimestampNtz } else { ty });
    Ok(match value {
        Value::Null => "NULL".to_owned(),
        Value::Bool(truth) => truth.to_string().to_uppercase(),
        Value::Text(text) if ty.is_text() => string(text, to)?,
        Value::Double(number) if !number.is_finite() => cast(&format!("'{}'", print::cell(value, ty)), ty, to)?,
        _ if ty.is_numeric() => text(),
        _ if *ty == Type::Date => format!("DATE '{}'", text()),
        _ if ty.is_timestamp() => format!("TIMESTAMP '{}'", text()),
        _ if *ty == Type::Time && to != Spark => format!("TIME '{}'", text()),
        _ if ty.is_interval() || *ty == Type::Period => {
            let period = Notation::Postgres.cast(value, ty, &Type::Period).map_err(|_| no_form("this interval", to))?;
            let Period { months, days, micros } = Period::of(&period);
            let micros = days.saturating_mul(datetime::DAY).saturating_add(micros);
            let units = [("DAY", 86_400), ("HOUR", 3600), ("MINUTE", 60), ("SECOND", 1)];
            let unit = units
                .map(|(unit, size)| (unit, size * datetime::SECOND))
                .into_iter()
                .find(|(_, size)| micros % size == 0);
            match unit {
                _ if months != 0 && micros == 0 => format!("INTERVAL '{months}' MONTH"),
                Some((unit, size)) if months == 0 => format!("INTERVAL '{}' {unit}", micros / size),
                _ => return Err(no_form("this interval", to)),
            }
        }
        _ => return Err(no_form(format!("a value of the type {}", ty.sql()), to)),
    })
}

fn string(text: &str, to: DialectName) -> Result<String> {
    let escaped =
        text.replace('\\', "\\\\").replace('\'', "''").replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t");
    match to {
        Spark => Ok(sql::string(text)),
        _ if crate::diagnostic::printable(&escaped) != escaped => Err(no_form("a text with a control character", to)),
        Postgres if escaped.contains('\\') => Ok(format!("E'{escaped}'")),
        _ => Ok(format!("'{escaped}'")),
    }
}

pub(super) fn table(data: &Data, to: DialectName) -> Result<String> {
    let name = program_name_in(&data.name, to)?;
    let columns = data
        .columns
        .iter()
        .map(|column| Ok(format!("{} {}", program_name_in(&column.name, to)?, declared(&column.ty, to)?)));
    let columns = columns.collect::<Result<Vec<_>>>()?.join(", ");
    if let Some(reason) = data.left_out() {
        return Ok(super::comment("--", &format!("{name} {reason}, so load it under that name first, as ({columns})")));
    }
    let row = |row: &Vec<Value>| {
        let cells = row.iter().zip(&data.columns).map(|(value, column)| literal(value, &column.ty, to));
        cells.process_results(|mut cells| format!("{}({})", super::INDENT, cells.join(", ")))
    };
    let rows = data.rows()?.iter().map(row).process_results(|mut rows| rows.join(",\n"))?;
    let insert = if rows.is_empty() { String::new() } else { format!("\nINSERT INTO {name} VALUES\n{rows};") };
    Ok(format!("CREATE TABLE {name} ({columns});{insert}"))
}

impl SqlWriter<'_> {
    /// The key with its NULLs where they were. MySQL needs a key of its own for that.
    pub(super) fn crossed_key(&mut self, key: &SortKey) -> Result<String> {
        let (to, text) = (self.lowered.to, self.text(&key.expr)?);
        let nulls_first = key.expr.nullable.then_some(key.direction().nulls_first);
        let own = SortKey { nulls_first, null_order: to.rules().null_order, ..key.with(()) }.terse();
        Ok(match own.nulls_first.filter(|_| to == MySql) {
            Some(first) => {
                let (operand, plain) =
                    (self.expr(&key.expr)?.tighter_than(Precedence::Predicate), SortKey { nulls_first: None, ..own });
                format!("{operand} IS {}NULL, {text}{}", if first { "NOT " } else { "" }, sql::direction(&plain))
            }
            None => text + &sql::direction(&own),
        })
    }

    /// `expr`, if the other engine would not give it the digits that it has.
    pub(super) fn with_its_digits(&mut self, expr: &Expr) -> Result<String> {
        let (from, to, text) = (self.lowered.from, self.lowered.to, self.text(expr)?);
        let divides = |part: &Expr| {
            let call = part.call().or(part.window().map(|window| &window.call));
            call.is_some_and(|call| {
                call.function() == Operator::Divide.into() || call.function() == Aggregate::Avg.into()
            })
        };
        let is_rounded = expr.call().is_some_and(|call| call.name == "round");
        let has_places = matches!(expr.ty, Type::Decimal(..) | Type::Numeric(Some(_)));
        let rounds = from != to && has_places && !is_rounded && expr.find(divides).is_some();
        Ok(if rounds { format!("round({text}, {})", expr.ty.scale()) } else { text })
    }

    /// An operand of a quotient or an average, in a type that keeps the fraction as the first engine did.
    fn fractional(&mut self, operand: &Expr) -> Result<Fragment> {
        let (from, to, own) = (self.lowered.from, self.lowered.to, operand.written());
        let needs_cast =
            from != to && own.ty.is_numeric() && !own.ty.is_floating() && (to != Postgres || own.ty.scale() == 0);
        let ty = if to == Postgres { Type::Numeric(None) } else { Type::Double };
        if needs_cast { cast(&self.text(operand)?, &ty, to).map(Fragment::atom) } else { self.expr(operand) }
    }

    /// None for a call that is written as it is in Spark.
    pub(super) fn crossed_call(&mut self, call: &Call, not: &str) -> Result<Option<Fragment>> {
        let (from, to, args) = (self.lowered.from, self.lowered.to, given_arguments(call));
        let is_date = |at: usize| call.args.get(at).is_some_and(|arg| arg.ty == Type::Date);
        let moved = |writer: &mut Self, adds: bool, step: String| -> Result<_> {
            Ok(Some(writer.expr(&args[0])?.infix(if adds { "+" } else { "-" }, Fragment::atom(step), Precedence::Sum)))
        };
        let days = |writer: &mut Self, step: &Expr| -> Result<_> {
            let count = writer.expr(step)?.at_least(Precedence::Atom);
            match to {
                MySql => Ok(format!("INTERVAL {count} DAY")),
                _ if step.written().ty == Type::Int && step.is_constant() => Ok(count),
                _ => cast(&count, &Type::Int, to),
            }
        };
        let atom = |text: String| Ok(Some(Fragment::atom(text)));
        let all = |holds: fn(&Type) -> bool| call.args.iter().all(|arg| holds(&arg.ty));
        let (name, list) = match (call.function(), args) {
            (Function::Operator(Operator::Divide), [a, b]) if !(from == Postgres && all(Type::is_integer)) => {
                return Ok(Some(self.fractional(a)?.infix("/", self.expr(b)?, Precedence::Product)));
            }
            (Function::Operator(Operator::Divide | Operator::IntegerDivide), [a, b]) => {
                return Ok(Some(self.expr(a)?.infix(to.pick("DIV", "/", "DIV"), self.expr(b)?, Precedence::Product)));
            }
            (Function::Operator(Operator::Subtract) | Function::Date(Date::DateDiff), [a, b])
                if is_date(0) && is_date(1) =>
            {
                match to {
                    Postgres => return Ok(Some(self.expr(a)?.infix("-", self.expr(b)?, Precedence::Sum))),
                    _ => ("datediff", self.list(args)?),
                }
            }
            (
                Function::Operator(Operator::Add | Operator::Subtract) | Function::Date(Date::DateAdd | Date::DateSub),
                [_, step],
            ) if is_date(0) && step.ty.is_integer() => {
                let (adds, step) = (call.name == "+" || call.function() == Date::DateAdd.into(), days(self, step)?);
                return moved(self, adds, step);
            }
            (Function::Calendar(way @ (Calendar::Later | Calendar::Earlier)), [_, step]) => {
                let in_days = step.call().filter(|own| {
                    own.function() == Calendar::Steps.into() && own.constant(1).text().eq_ignore_ascii_case("day")
                });
                let step = match in_days {
                    Some(own) if is_date(0) => days(self, &own.args[0])?,
                    _ => self.text(step)?,
                };
                return moved(self, way == Calendar::Later, step);
            }
            // A rank is unsigned there, and a negative difference an error.
            (Function::Operator(Operator::Subtract), [a, b]) if to == MySql && from != to && all(Type::is_integer) => {
                let mut signed = |side: &Expr| match side.is_constant() {
                    true => self.expr(side),
                    false => cast(&self.text(side)?, &Type::BigInt, to).map(Fragment::atom),
                };
                return Ok(Some(signed(a)?.infix("-", signed(b)?, Precedence::Sum)));
            }
            (Function::Operator(Operator::NullSafeEqual), [a, b]) => {
                let [a, b] = [self.expr(a)?, self.expr(b)?].map(|side| side.tighter_than(Precedence::Predicate));
                return atom(match (to, not.is_empty()) {
                    (MySql, _) => format!("({not}{a} <=> {b})"),
                    (_, is_same) => format!("({a} IS {}DISTINCT FROM {b})", if is_same { "NOT " } else { "" }),
                });
            }
            (Function::Operator(_) | Function::Text(TextFunction::Like), _) => return Ok(None),
            (Function::Search(SearchFunction::Like), [text, pattern, ..]) => {
                let [text, pattern] =
                    [self.expr(text)?, self.expr(pattern)?].map(|side| side.tighter_than(Precedence::Predicate));
                return Ok(Some(Fragment::new(format!("{text} {not}LIKE {pattern}"), Precedence::Predicate)));
            }
            (Function::Conditional(Conditional::If), [when, then, otherwise]) => {
                return atom(format!(
                    "CASE WHEN {} THEN {} ELSE {} END",
                    self.text(when)?,
                    self.text(then)?,
                    self.text(otherwise)?
                ));
            }
            (Function::Calendar(Calendar::Same), [moment]) if call.name == "date" => {
                return atom(cast(&self.text(moment)?, &Type::Date, to)?);
            }
            (Function::Aggregate(Aggregate::ListAgg), [value, ..]) if to != Spark && call.filter.is_none() => {
                let order = if call.within_group.is_empty() {
                    String::new()
                } else {
                    format!(" ORDER BY {}", self.sort_keys(&call.within_group)?)
                };
                let (distinct, value, separator) =
                    (if call.distinct { "DISTINCT " } else { "" }, self.text(value)?, self.list(call.args.get(1))?);
                return atom(match to {
                    MySql => format!("group_concat({distinct}{value}{order} SEPARATOR {separator})"),
                    _ => format!("string_agg({distinct}{value}, {separator}{order})"),
                });
            }
            (Function::Conditional(Conditional::IfNull), _) => ("coalesce", self.list(args)?),
            (Function::Text(TextFunction::Concat), _) if to == Postgres => {
                let parts = args.iter().map(|arg| self.expr(arg)).map_ok(|part| part.at_least(Precedence::Atom));
                return atom(format!("({})", parts.process_results(|mut parts| parts.join(" || "))?));
            }
            (Function::Text(TextFunction::Concat), _) => ("concat", self.list(args)?),
            // PostgreSQL rounds only a NUMERIC to places.
            (Function::Math(MathFunction::Round) | Function::Numeric(NumericFunction::Round), [number, places])
                if to == Postgres && number.ty.is_floating() =>
            {
                ("round", format!("{}, {}", cast(&self.text(number)?, &Type::Numeric(None), to)?, self.text(places)?))
            }
            (
                Function::Date(Date::Year | Date::Quarter | Date::Month | Date::Day | Date::Hour | Date::Minute),
                [moment],
            ) => ("extract", format!("{} FROM {}", call.entry.names[0].to_uppercase(), self.text(moment)?)),
            (_, [field, moment]) if ["extract", "date_part"].contains(&call.name) => {
                let field =
                    field.written().literal_value().map(|field| field.text().to_uppercase()).unwrap_or_default();
                let is_common = ["YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE"].contains(&field.as_str());
                is_common.then_some(()).ok_or_else(|| no_form(format!("the field {field}"), to))?;
                ("extract", format!("{field} FROM {}", self.text(moment)?))
            }
            (Function::Aggregate(_), _) if call.filter.is_some() && to == MySql => {
                let condition = self.list(&call.filter)?;
                let ([value], name) = (args, self.crossed_name(call)?) else { return Err(no_form("this FILTER", to)) };
                let (distinct, value) = (if call.distinct { "DISTINCT " } else { "" }, self.text(value)?);
                return atom(format!("{name}({distinct}CASE WHEN {condition} THEN {value} END)"));
            }
            (Function::Aggregate(Aggregate::Avg), [value]) if to == MySql => ("avg", self.fractional(value)?.text),
            _ if super::counts_rows(call) => ("count", "*".to_owned()),
            _ => (self.crossed_name(call)?, self.list(args)?),
        };
        self.finished_call(name, &list, call).map(Some)
    }

    /// The other engine's name for the same computation.
    fn crossed_name(&self, call: &Call) -> Result<&'static str> {
        let to = self.lowered.to;
        let namesake = dialect::named(to).function(call.name);
        let is_alike = NAMESAKES.split_whitespace().any(|name| name == call.name) || self.lowered.from == to;
        let same = to
            .rules()
            .entries()
            .find(|entry| entry.function == call.function() && !matches!(entry.function, Function::Calendar(_)));
        let name = namesake.filter(|(entry, _)| is_alike || entry.function == call.function()).map(|(_, name)| name);
        name.or(same.map(|entry| entry.names[0])).ok_or_else(|| no_form(format!("`{}`", call.name), to))
    }
}
