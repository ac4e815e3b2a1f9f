//! Expressions in SQL.

use itertools::Itertools;

use super::{SqlWriter, crossing};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::print::is_word;
use crate::language::print::sql::{self, literal, names, string, type_name};
use crate::plan::catalog::{AggregateFunction, BitFunction, DateFunction, Function, Operator, TextFunction};
use crate::plan::{Call, CastMode, Expr, ExprKind, Offset, SortKey, SubqueryKind, WindowCall, same_name};
use crate::session::translate::rewrite::{field_name, given_arguments, shows_frame};
use crate::session::translate::text::{Fragment, Precedence, fits, indented};
use crate::value::{Type, Value, print};

impl SqlWriter<'_> {
    pub(super) fn text(&mut self, expr: &Expr) -> Result<String> {
        Ok(self.expr(expr)?.text)
    }

    pub(super) fn list<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<String> {
        exprs.into_iter().map(|expr| self.text(expr)).process_results(|mut texts| texts.join(", "))
    }

    pub(crate) fn expr(&mut self, expr: &Expr) -> Result<Fragment> {
        Ok(Fragment::atom(match &*expr.kind {
            ExprKind::Literal(value) if self.lowered.crosses() => crossing::literal(value, &expr.ty, self.lowered.to)?,
            // PostgreSQL alone would not count a truth value as 1.
            ExprKind::Cast(inner, mode, _)
                if self.lowered.crosses()
                    && (*mode == CastMode::Explicit || inner.ty == Type::Boolean && expr.ty.is_numeric()) =>
            {
                let ty = if *mode == CastMode::Explicit { &expr.ty } else { &Type::Int };
                crossing::cast(&self.text(inner)?, ty, self.lowered.to)?
            }
            ExprKind::Literal(value) => literal(value, &expr.ty)?,
            ExprKind::Column(column) => {
                let qualify = self.qualified.iter().any(|hidden| same_name(hidden, &column.name));
                match self.scope.qualifier(column, qualify) {
                    Some(qualifier) => format!("{}.{}", self.name(qualifier)?, self.name(&column.name)?),
                    None => self.name(&column.name)?,
                }
            }
            ExprKind::Call(call) => return self.call(call, ""),
            ExprKind::Cast(inner, CastMode::Implicit, _) => return self.expr(inner),
            ExprKind::Cast(inner, mode, _) => {
                let cast = if *mode == CastMode::Try { "TRY_CAST" } else { "CAST" };
                format!("{cast}({} AS {})", self.text(inner)?, type_name(&expr.ty)?)
            }
            ExprKind::Case { branches, otherwise } => self.case(branches, otherwise.as_ref())?,
            ExprKind::Field(parent, at, _) => {
                let (text, field) = (self.expr(parent)?.at_least(Precedence::Atom), field_name(parent, *at));
                match parent.column() {
                    Some(column) if self.scope.is_qualifier(&column.name) => format!("{text}[{}]", string(field)),
                    _ => format!("{text}.{}", self.name(field)?),
                }
            }
            ExprKind::Lambda(parameters, body) => {
                let list = names(parameters.iter().map(|parameter| &parameter.name))?;
                let list = if parameters.len() == 1 { list } else { format!("({list})") };
                format!("{list} -> {}", self.text(body)?)
            }
            ExprKind::Subquery(subquery) => match subquery.kind {
                SubqueryKind::Scalar => self.subquery(&subquery.plan)?,
                SubqueryKind::Exists => format!("EXISTS {}", self.subquery(&subquery.plan)?),
                SubqueryKind::In => return self.membership(subquery, ""),
                SubqueryKind::Array => return Err(Diagnostic::unsupported("translating ARRAY(SELECT ...)")),
            },
            ExprKind::Alias { expr, name: alias, .. } => format!("{} AS {}", self.text(expr)?, self.name(alias)?),
            ExprKind::Over(window) => {
                let (function, spec) = (self.call(&window.call, "")?.text, self.spec(window)?);
                match self.windows.iter().find(|(_, known)| *known == spec) {
                    Some((name, _)) => format!("{function} OVER {name}"),
                    None => format!("{function} OVER {}", parenthesised(&spec)),
                }
            }
        }))
    }

    fn case(&mut self, branches: &[(Expr, Expr)], otherwise: Option<&Expr>) -> Result<String> {
        let mut lines = Vec::new();
        for (when, then) in branches {
            lines.push(format!("WHEN {} THEN {}", self.text(when)?, self.text(then)?));
        }
        if let Some(otherwise) = otherwise {
            lines.push(format!("ELSE {}", self.text(otherwise)?));
        }
        let line = format!("CASE {} END", lines.join(" "));
        Ok(if fits(&line) { line } else { format!("CASE\n{}\nEND", indented(&lines.join("\n"), super::INDENT)) })
    }

    fn membership(&mut self, subquery: &crate::plan::Subquery, not: &str) -> Result<Fragment> {
        let needles = match &subquery.needles[..] {
            [needle] => self.operand(needle)?,
            needles => format!("({})", self.list(needles)?),
        };
        Ok(Fragment::new(format!("{needles} {not}IN {}", self.subquery(&subquery.plan)?), Precedence::Predicate))
    }

    fn operand(&mut self, expr: &Expr) -> Result<String> {
        Ok(self.expr(expr)?.tighter_than(Precedence::Predicate))
    }

    /// `not` is for the predicates that take NOT in their middle.
    pub(crate) fn call(&mut self, call: &Call, not: &str) -> Result<Fragment> {
        if self.lowered.crosses()
            && let Some(crossed) = self.crossed_call(call, not)?
        {
            return Ok(crossed);
        }
        let args = given_arguments(call);
        let word = match call.constant(0) {
            Value::Text(text) if is_word(text) => Some(text.to_uppercase()),
            _ => None,
        };
        let list = match (call.function(), args, word) {
            (Function::Operator(operator), ..) => return self.operator(operator, call, not),
            (Function::Bit(BitFunction::And | BitFunction::Or | BitFunction::Xor), [left, right], _) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                return Ok(Fragment::atom(format!("({left} {} {right})", call.name)));
            }
            (Function::Text(TextFunction::Like | TextFunction::ILike), [text, pattern, escape @ ..], _) => {
                let (text, pattern) = (self.operand(text)?, self.operand(pattern)?);
                let escape = if escape.is_empty() { String::new() } else { format!(" ESCAPE {}", self.list(escape)?) };
                let like = call.name.to_uppercase();
                return Ok(Fragment::new(format!("{text} {not}{like} {pattern}{escape}"), Precedence::Predicate));
            }
            (
                Function::Text(function @ (TextFunction::Trim | TextFunction::LeftTrim | TextFunction::RightTrim)),
                [characters, text],
                _,
            ) => {
                let ends = match function {
                    TextFunction::LeftTrim => "LEADING",
                    TextFunction::RightTrim => "TRAILING",
                    _ => "BOTH",
                };
                return Ok(Fragment::atom(format!(
                    "trim({ends} {} FROM {})",
                    self.text(characters)?,
                    self.text(text)?
                )));
            }
            (Function::Date(DateFunction::Extract), [_, source], Some(field)) if call.name == "extract" => {
                format!("{field} FROM {}", self.text(source)?)
            }
            (Function::Date(DateFunction::TimestampAdd | DateFunction::TimestampDiff), [_, rest @ ..], Some(unit)) => {
                return Ok(Fragment::atom(format!("{}({unit}, {})", call.entry.names[0], self.list(rest)?)));
            }
            _ if counts_rows(call) => "*".to_owned(),
            _ => {
                let texts: Vec<String> = args.iter().map(|arg| self.text(arg)).try_collect()?;
                let line = texts.join(", ");
                if fits(&line) || texts.len() == 1 {
                    line
                } else {
                    format!("\n{}\n", indented(&texts.join(",\n"), super::INDENT))
                }
            }
        };
        self.finished_call(call.name, &list, call)
    }

    /// A call with the words that stand around its arguments.
    pub(super) fn finished_call(&mut self, name: &str, list: &str, call: &Call) -> Result<Fragment> {
        let mut text = format!("{name}({}{list})", if call.distinct { "DISTINCT " } else { "" });
        if !call.within_group.is_empty() {
            text += &format!(" WITHIN GROUP (ORDER BY {})", self.sort_keys(&call.within_group)?);
        }
        if let Some(filter) = &call.filter {
            text += &format!(" FILTER (WHERE {})", self.text(filter)?);
        }
        Ok(Fragment::atom(if call.skips_nulls() { text + " IGNORE NULLS" } else { text }))
    }

    fn operator(&mut self, operator: Operator, call: &Call, not: &str) -> Result<Fragment> {
        use Operator::*;
        let (args, symbol) = (&call.args, call.entry.names[0].to_uppercase());
        let predicate = match operator {
            Any => return Err(Diagnostic::unsupported("translating ANY")),
            Add | Subtract | Multiply | Divide | IntegerDivide | Remainder | And | Or => {
                let binding = match operator {
                    Add | Subtract => Precedence::Sum,
                    And => Precedence::And,
                    Or => Precedence::Or,
                    _ => Precedence::Product,
                };
                let mut left = self.beside(&args[0], &args[1])?;
                // Spark would take `OVER w - x` for one name with a hyphen.
                let ends_in_name = self.windows.iter().any(|(name, _)| left.text.ends_with(&format!(" OVER {name}")));
                if operator == Subtract && ends_in_name {
                    left = Fragment::atom(format!("({})", left.text));
                }
                return Ok(left.infix(&symbol, self.beside(&args[1], &args[0])?, binding));
            }
            Negate | Positive => {
                let (sign, operand) = (if operator == Negate { '-' } else { '+' }, self.expr(&args[0])?);
                return Ok(Fragment::new(format!("{sign}{}", operand.at_least(Precedence::Atom)), Precedence::Sign));
            }
            Not => return self.negation(&args[0]),
            Item => {
                let array = self.expr(&args[0])?.at_least(Precedence::Atom);
                return Ok(Fragment::atom(format!("{array}[{}]", self.text(&args[1])?)));
            }
            NullSafeEqual if !not.is_empty() => {
                format!("{} IS DISTINCT FROM {}", self.operand(&args[0])?, self.operand(&args[1])?)
            }
            Equal | NotEqual | NullSafeEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                let symbol = if not.is_empty() { &symbol } else { "!=" };
                let (left, right) = (self.beside(&args[0], &args[1])?, self.beside(&args[1], &args[0])?);
                let [left, right] = [left, right].map(|side| side.tighter_than(Precedence::Predicate));
                format!("{left} {symbol} {right}")
            }
            Between => {
                let (value, low, high) = (self.operand(&args[0])?, self.operand(&args[1])?, self.operand(&args[2])?);
                format!("{value} {not}BETWEEN {low} AND {high}")
            }
            In if args.len() == 1 => return Ok(Fragment::atom((!not.is_empty()).to_string())),
            In => format!("{} {not}IN ({})", self.operand(&args[0])?, self.list(&args[1..])?),
            IsNull => format!("{} IS NULL", self.operand(&args[0])?),
            IsNotNull => format!("{} IS NOT NULL", self.operand(&args[0])?),
        };
        Ok(Fragment::new(predicate, Precedence::Predicate))
    }

    fn negation(&mut self, condition: &Expr) -> Result<Fragment> {
        let takes_not = |call: &Call| {
            matches!(
                call.function(),
                Function::Operator(Operator::Equal | Operator::In | Operator::Between | Operator::NullSafeEqual)
                    | Function::Text(TextFunction::Like | TextFunction::ILike)
            )
        };
        match &*condition.kind {
            ExprKind::Call(call) if takes_not(call) => self.call(call, "NOT "),
            ExprKind::Subquery(subquery) if subquery.kind == SubqueryKind::In => self.membership(subquery, "NOT "),
            _ => {
                Ok(Fragment::new(format!("NOT {}", self.expr(condition)?.at_least(Precedence::Atom)), Precedence::Not))
            }
        }
    }

    /// `1.5` is a DECIMAL, and needs its `D` unless the `other` operand makes it a DOUBLE.
    fn beside(&mut self, operand: &Expr, other: &Expr) -> Result<Fragment> {
        let mut code = self.expr(operand)?;
        let is_plain = matches!(operand.literal_value(), Some(Value::Double(number)) if *number != 0.0 || number.is_sign_positive());
        if is_plain && other.written().ty == Type::Double && !other.is_constant() && code.text.ends_with('D') {
            code.text.pop();
        }
        Ok(code)
    }

    pub(super) fn sort_keys(&mut self, keys: &[SortKey]) -> Result<String> {
        Ok(self.each_key(keys)?.join(", "))
    }

    fn each_key(&mut self, keys: &[SortKey]) -> Result<Vec<String>> {
        if self.lowered.crosses() {
            return keys.iter().map(|key| self.crossed_key(key)).collect();
        }
        keys.iter().map(|key| Ok(self.text(&key.expr)? + &sql::direction(&key.terse()))).collect()
    }

    /// The clauses after OVER.
    pub(super) fn spec(&mut self, window: &WindowCall) -> Result<Vec<String>> {
        let partition: Vec<String> = window.spec.partition.iter().map(|key| self.text(key)).try_collect()?;
        let offset = |own: &Offset| {
            if self.lowered.crosses() { crossing::literal(&own.value, &own.ty, self.lowered.to) } else { offset(own) }
        };
        let frame = shows_frame(window).then(|| window.spec.frame.try_map(offset)).transpose()?;
        Ok(sql::window(&partition, &self.each_key(&window.spec.order)?, frame.as_ref()))
    }
}

/// Spark casts a number to the type of the order key.
fn offset(offset: &Offset) -> Result<String> {
    if offset.ty.is_interval() {
        literal(&offset.value, &offset.ty)
    } else {
        Ok(print::cell(&offset.value, &offset.ty))
    }
}

pub(crate) fn parenthesised(clauses: &[String]) -> String {
    let line = clauses.join(" ");
    // The function, and often an alias, share the line.
    if line.len() <= 64 && fits(&line) { format!("({line})") } else { super::block(&clauses.join("\n")) }
}

/// Whether it is `count(*)`.
pub(crate) fn counts_rows(call: &Call) -> bool {
    call.function() == AggregateFunction::Count.into()
        && !call.distinct
        && matches!(&call.args[..], [one] if one.ty == Type::Int && one.literal_value() == Some(&Value::Int(1)))
}
