//! `Column`: its operators and methods, and how other objects stand in for one.

use std::sync::Arc;

use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use super::{convert, types};
use crate::diagnostic::exception::ExceptionKind::TypeError;
use crate::diagnostic::{Diagnostic, ErrorKind, Language, Result, Span};
use crate::language::pyspark::exception::{type_error, value_error};
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::syntax::{Term, TermKind};
use crate::plan::{Plan, SortKey, SubqueryKind};
use crate::value::{Type, Value};

pub(crate) struct Column {
    pub term: Term,
    /// What `asc()`, `desc()` or one of their kin made of the column.
    order: Option<SortKey<Term>>,
}

impl From<Term> for Object {
    fn from(term: Term) -> Self {
        Self::Column(Arc::new(Column { term, order: None }))
    }
}

impl Column {
    /// The column at this position of `plan`.
    pub(crate) fn at(plan: &Plan, at: usize, span: &Span) -> Term {
        let column = &plan.columns[at];
        Term::new(TermKind::ColumnOf { frame: plan.clone(), id: column.id, name: column.name.clone() }, span)
    }

    /// `column.name`, which is a struct's field whenever it is not a method.
    pub(crate) fn field(&self, name: &str, span: &Span) -> Result<Object> {
        if name.starts_with("__") {
            return Err(Diagnostic::unsupported(format!("`Column.{name}`")));
        }
        Ok(Term::new(TermKind::Item(self.term.clone(), Term::literal(name, Type::String, span)), span).into())
    }

    pub(crate) fn field_name(&self) -> Option<&str> {
        let TermKind::Item(_, key) = &*self.term.kind else { return None };
        if let TermKind::Literal(Value::Text(name), _) = &*key.kind { Some(name) } else { None }
    }

    /// The name, if the column is no more than one.
    pub(crate) fn plain_name(&self) -> Option<String> {
        match &*self.term.kind {
            _ if self.order.is_some() => None,
            TermKind::Name(path) => Some(path.join(".")),
            TermKind::ColumnOf { name, .. } => Some(name.clone()),
            _ => None,
        }
    }
}

impl Arg {
    /// An argument that must be a `Column`.
    pub(crate) fn column(&self) -> Result<Term> {
        let text = || self.span.one_line();
        let help = match &self.object {
            Object::Column(column) if column.order.is_some() => {
                return Err(Diagnostic::new("a sort direction can stand only on a key of orderBy, and only once")
                    .at(&self.span)
                    .help("put asc() or desc() last, on the whole key, and give a key one direction only"));
            }
            Object::Column(column) => return Ok(column.term.clone()),
            Object::Str(_) => format!("write F.col({0}) for a column, or F.lit({0}) for a value", text()),
            Object::Bool(_) => "Python has already decided this: compare F.col(\"x\"), not \"x\", and write .isNull() \
                                for `is None`; for a constant, write F.lit(True)"
                .to_owned(),
            Object::List(_) | Object::Tuple(_) | Object::Set(_) | Object::Iterator(_) | Object::View(..) => {
                format!("spread it with a star: *{}", text())
            }
            Object::Frame(_) => "join the two DataFrames, or take one value out with first()[0]".to_owned(),
            Object::Int(_) | Object::Float(_) | Object::None => format!("for a constant, write F.lit({})", text()),
            _ => return Err(self.wrong("a Column")),
        };
        Err(self.wrong("a Column").help(help))
    }

    /// A `Column`, or a string that names one.
    pub(crate) fn column_or_name(&self) -> Result<Term> {
        self.object.as_text().map_or_else(|| self.column().map_err(unexpected_type), |name| named(name, &self.span))
    }

    /// A `Column`, or a value for `lit`.
    pub(crate) fn column_or_literal(&self) -> Result<Term> {
        let is_column = matches!(self.object, Object::Column(_));
        if is_column { self.column() } else { convert::literal(self, &mut Default::default()) }
    }

    pub(crate) fn sort_key(&self) -> Result<SortKey<Term>> {
        match &self.object {
            Object::Column(column) if let Some(key) = &column.order => Ok(key.clone()),
            _ => self.column_or_name().map(|term| SortKey::ascending(term.clone(), &term.span)),
        }
    }

    /// A string of SQL, placed in the user's own text if it stands there letter for letter.
    pub(crate) fn sql(&self) -> Result<Span> {
        let (text, literal) = (self.text()?, self.span.text());
        let found = literal.find(['"', '\'']).and_then(|quote| Some(quote + literal[quote..].find(text)?));
        Ok(match found {
            Some(start) => self.span.slice(start..start + text.len()).in_language(Language::Sql),
            None => Span::built("the SQL string", text, Language::Sql),
        })
    }
}

/// What `F.col` makes of `amount`, `s.amount`, `` `a.b` ``, `*` or `s.*`.
pub(crate) fn named(name: &str, span: &Span) -> Result<Term> {
    if name == "*" {
        return Ok(Term::star(span));
    }
    let (mut path, mut part, mut quoted) = (Vec::new(), String::new(), false);
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '`' if quoted && letters.next_if_eq(&'`').is_some() => part.push('`'),
            '`' => quoted = !quoted,
            '.' if !quoted => path.push(std::mem::take(&mut part)),
            _ => part.push(letter),
        }
    }
    if quoted {
        let error = Diagnostic::new(format!("the column name {name} has an unclosed backquote")).at(span);
        return Err(error.help("close it").kind(ErrorKind::BadColumnName));
    }
    if path.len() == 1 && name.ends_with(".*") {
        return Ok(Term::new(TermKind::Star { qualifier: path.pop(), except: Vec::new() }, span));
    }
    path.push(part);
    Ok(Term::new(TermKind::Name(path), span))
}

/// `term` with the direction that a name such as `desc_nulls_first` says.
pub(crate) fn directed(term: Term, direction: &str, span: &Span) -> Object {
    let nulls_first = direction.contains("nulls").then(|| direction.ends_with("first"));
    let key =
        SortKey { descending: direction.starts_with("desc"), nulls_first, ..SortKey::ascending(term.clone(), span) };
    Object::Column(Arc::new(Column { term, order: Some(key) }))
}

pub(crate) fn cast(term: Term, to: &Type) -> Term {
    let span = term.span.clone();
    Term::new(TermKind::Cast { term, to: to.clone(), or_null: false }, &span)
}

/// The conditions joined by `and` or by `or`.
pub(crate) fn combined(operator: &str, conditions: Vec<Term>, span: &Span) -> Term {
    let joined =
        conditions.into_iter().reduce(|a, b| Term::call(operator, vec![a.clone(), b.clone()], &a.span.to(&b.span)));
    joined.unwrap_or_else(|| Term::literal(operator == "and", Type::Boolean, span))
}

/// Adds PySpark's name for the error, where it checks the type of an argument itself.
pub(crate) fn unexpected_type(error: Diagnostic) -> Diagnostic {
    if error.exception == Some(TypeError) { error.kind(ErrorKind::WrongPythonType) } else { error }
}

pub(crate) fn no_truth() -> Diagnostic {
    value_error("a Column is neither True nor False").label("it has a value for each row").kind(ErrorKind::ColumnAsBool)
}

pub(crate) fn not_a_bool() -> Diagnostic {
    no_truth()
        .help("write & for `and`, | for `or` and ~ for `not`, with each comparison in parentheses")
        .help("for `if`, write F.when(condition, value).otherwise(other)")
}

pub(crate) fn not_iterable() -> Diagnostic {
    type_error("Column is not iterable")
        .help("Python's own sum, max and min do not work on a Column: write F.sum, F.max or F.min")
        .kind(ErrorKind::NotIterable)
}

pub(crate) fn binary(operator: Operator, left: &Arg, right: &Arg, span: &Span) -> Result<Object> {
    let name = match operator {
        Operator::Add | Operator::Sub | Operator::Mult | Operator::Div | Operator::Mod => operator.as_str(),
        Operator::Pow => "power",
        Operator::BitAnd => "and",
        Operator::BitOr => "or",
        Operator::FloorDiv => return Err(type_error("a Column has no operator //").help("write F.floor(a / b)")),
        _ => {
            return Err(type_error(format!("a Column has no operator {operator}"))
                .help("write ** for a power, and != for \"one or the other\""));
        }
    };
    let mut operands = vec![left.column_or_literal()?, right.column_or_literal()?];
    // With the Column on the right, PySpark swaps the operands where their order does not matter.
    if !matches!(left.object, Object::Column(_)) && ["+", "*", "and", "or"].contains(&name) {
        operands.reverse();
    }
    Ok(Term::call(name, operands, span).into())
}

pub(crate) fn unary(operator: UnaryOp, operand: &Arg, span: &Span) -> Result<Object> {
    match operator {
        UnaryOp::USub => Ok(Term::call("negative", vec![operand.column()?], span).into()),
        UnaryOp::Invert => Ok(Term::call("not", vec![operand.column()?], span).into()),
        _ => Err(type_error("a Column has no unary +").help("remove it")),
    }
}

/// A comparison with a `Column` on some side. None if it is one that Python decides by itself.
pub(crate) fn compare(operator: CmpOp, left: &Arg, right: &Arg, span: &Span) -> Result<Option<Object>> {
    let (symbol, mirrored) = match operator {
        CmpOp::Eq | CmpOp::NotEq => ("=", "="),
        CmpOp::Lt => ("<", ">"),
        CmpOp::LtE => ("<=", ">="),
        CmpOp::Gt => (">", "<"),
        CmpOp::GtE => (">=", "<="),
        CmpOp::Is | CmpOp::IsNot => return Ok(None),
        CmpOp::In | CmpOp::NotIn => {
            return Err(no_truth().help("for a list write column.isin(...), and for text column.contains(...)"));
        }
    };
    let (a, b) = (left.column_or_literal()?, right.column_or_literal()?);
    let term = match left.object {
        Object::Column(_) => Term::call(symbol, vec![a, b], span),
        _ => Term::call(mirrored, vec![b, a], span),
    };
    Ok(Some(if operator == CmpOp::NotEq { Term::call("not", vec![term], span) } else { term }.into()))
}

pub(crate) fn item(column: &Arg, key: &Arg, span: &Span) -> Result<Object> {
    Ok(Term::new(TermKind::Item(column.column()?, key.column_or_literal()?), span).into())
}

/// `column[start:length]`, which is `substr`.
pub(crate) fn slice(column: &Arg, [start, length, step]: &[Arg; 3], span: &Span) -> Result<Object> {
    if !step.object.is_none() {
        return Err(value_error("a slice of a Column cannot have a step").help("write column.substr(start, length)"));
    }
    substring(column.column()?, start, length, span).map(Object::from)
}

fn substring(text: Term, start: &Arg, length: &Arg, span: &Span) -> Result<Term> {
    let bounds = match start.object {
        Object::Column(_) => [start.column()?, length.column()?],
        _ => [Term::integer(start.int()?, span), Term::integer(length.int()?, span)],
    };
    Ok(Term::call("substr", [text].into_iter().chain(bounds).collect(), span))
}

/// The condition and the value of `when`.
pub(crate) fn branch(args: &Args) -> Result<(Term, Term)> {
    let [condition, value] = args.two("condition", "value")?;
    Ok((condition.column().map_err(unexpected_type)?, value.column_or_literal()?))
}

impl Machine<'_> {
    pub(crate) fn column_method(&mut self, column: &Arg, mut args: Args) -> Result<Object> {
        let (term, span) = (column.column()?, &args.whole.clone());
        let with = |name: &str, other: Arg| {
            other.column_or_literal().map(|other| Term::call(name, vec![term.clone(), other], span))
        };
        let result = match args.name.clone().as_str() {
            "alias" | "name" => {
                args.keyword("metadata");
                let names: Vec<String> = args.all()?.iter().map(super::frame::name).collect::<Result<_>>()?;
                if names.is_empty() {
                    return Err(args.missing("alias"));
                }
                Term::new(TermKind::Alias(term, names), span)
            }
            name @ ("cast" | "astype" | "try_cast") => {
                let to = types::data_type(&args.one("dataType")?)?;
                Term::new(TermKind::Cast { term, to, or_null: name == "try_cast" }, span)
            }
            "over" => Term::new(TermKind::Over(term, super::window::spec(&args)?), span),
            name if name.starts_with("asc") || name.starts_with("desc") => {
                return args.none().map(|()| directed(term, name, span));
            }
            name @ ("isNull" | "isNotNull" | "isNaN") => {
                args.none().map(|()| Term::call(&name.to_lowercase(), vec![term], span))?
            }
            name @ ("like" | "ilike" | "rlike") => {
                Term::call(name, vec![term.clone(), self.plain_argument(&args.one("other")?, "other", name)?], span)
            }
            name @ ("contains" | "startswith" | "endswith") => with(name, args.one("other")?)?,
            "bitwiseAND" => with("&", args.one("other")?)?,
            "bitwiseOR" => with("|", args.one("other")?)?,
            "bitwiseXOR" => with("^", args.one("other")?)?,
            "eqNullSafe" => with("<=>", args.one("other")?)?,
            "between" => {
                let [lower, upper] = args.two("lowerBound", "upperBound")?;
                Term::call("and", vec![with(">=", lower)?, with("<=", upper)?], span)
            }
            "isin" => membership(term, &args)?,
            "substr" => {
                args.two("startPos", "length").and_then(|[start, length]| substring(term, &start, &length, span))?
            }
            "getItem" => return item(column, &args.one("key")?, span),
            "getField" => return item(column, &args.one("name")?, span),
            "when" | "otherwise" => self.extend_case(&term, &args)?,
            "transform" => return self.call(&args.one("f")?.object, args.passing([column.object.clone()])),
            _ => return Err(args.unsupported("Column")),
        };
        Ok(result.into())
    }

    fn extend_case(&mut self, term: &Term, args: &Args) -> Result<Term> {
        let TermKind::Case { branches, otherwise: None } = &*term.kind else {
            return Err(Diagnostic::new(format!("`{}` can only follow `when`", args.name))
                .help("write F.when(condition, value).when(...).otherwise(value), and put alias or cast after that"));
        };
        self.spend(branches.len())?;
        let (mut branches, mut otherwise) = (branches.clone(), None);
        match args.name.as_str() {
            "when" => branches.push(branch(args)?),
            _ => otherwise = Some(args.one("value")?.column_or_literal()?),
        }
        Ok(Term::new(TermKind::Case { branches, otherwise }, &args.whole))
    }
}

fn membership(needle: Term, args: &Args) -> Result<Term> {
    let list = args.spread_list_or_set()?;
    if let Some(odd) = list.iter().find(|arg| matches!(arg.object, Object::Tuple(_) | Object::Iterator(_))) {
        return Err(Diagnostic::new(format!("isin cannot take a {}", odd.object.type_name()))
            .at(&odd.span)
            .help("put list(...) around it")
            .kind(ErrorKind::RefusedFeature));
    }
    if let [Arg { object: Object::Frame(plan), .. }] = &list[..] {
        return Ok(super::frame::subquery(plan, SubqueryKind::In, vec![needle], &args.whole));
    }
    let operands = [Ok(needle)].into_iter().chain(list.iter().map(Arg::column_or_literal));
    Ok(Term::call("in", operands.collect::<Result<_>>()?, &args.whole))
}
