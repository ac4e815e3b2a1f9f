//! Expressions as PySpark's `Column`s.

use itertools::Itertools;

use super::literal::column_name;
use super::{PythonWriter, call, method_call};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::print::pyspark::{self, string};
use crate::language::print::sql::{finished, is_natural, type_name};
use crate::plan::catalog::{DateFunction, Operator};
use crate::plan::{Call, CastMode, Expr, ExprKind, Offset, SortKey, Subquery, SubqueryKind, WindowCall};
use crate::session::translate::names::window_titles;
use crate::session::translate::rewrite::{field_name, shows_frame};
use crate::session::translate::text::{Fragment, Precedence, fits};
use crate::value::{Type, Value, cast, datetime};

impl PythonWriter<'_> {
    /// An expression that is a `Column`.
    pub(super) fn column(&mut self, expr: &Expr) -> Result<Fragment> {
        if let Some(value) = self.plain_value(expr) {
            return Ok(Fragment::atom(format!("F.lit({value})")));
        }
        if let Some(item) = self.computed.iter().find(|item| is_same_value(&item.expr, expr)) {
            return Ok(Fragment::atom(format!("F.col({})", column_name(None, &item.name))));
        }
        Ok(Fragment::atom(match &*expr.kind {
            ExprKind::Literal(value) => match self.value(value, &expr.ty) {
                Some(value) if expr.ty.is_numeric() || value == "None" => {
                    format!("F.lit({value}).cast({})", type_string(&expr.ty)?)
                }
                _ => self.in_sql(expr)?,
            },
            ExprKind::Column(column) => {
                self.bare_name(expr).map_or(column.name.clone(), |name| format!("F.col({name})"))
            }
            ExprKind::Call(own) => match self.function(own)? {
                Some(code) => return Ok(code),
                None => self.in_sql(expr)?,
            },
            ExprKind::Cast(inner, CastMode::Implicit, _) => return self.column(inner),
            ExprKind::Cast(inner, mode, _) => {
                let method = if *mode == CastMode::Try { "try_cast" } else { "cast" };
                format!("{}.{method}({})", self.receiver(inner)?, type_string(&expr.ty)?)
            }
            ExprKind::Case { branches, otherwise } => self.case(branches, otherwise.as_ref())?,
            ExprKind::Field(parent, at, _) => {
                format!("{}[{}]", self.receiver(parent)?, string(field_name(parent, *at)))
            }
            ExprKind::Lambda(parameters, body) => {
                format!("lambda {}: {}", parameters.iter().map(|own| &own.name).join(", "), self.column(body)?.text)
            }
            ExprKind::Subquery(subquery) => self.subquery(subquery)?,
            ExprKind::Alias { expr, name, .. } => format!("{}.alias({})", self.receiver(expr)?, string(name)),
            ExprKind::Over(window) => match self.window(window)? {
                Some(spec) => {
                    let function = Expr::new(ExprKind::Call(window.call.clone()), expr.ty.clone(), true, &expr.span);
                    method_call(&self.receiver(&function)?, "over", &spec)
                }
                None => self.in_sql(expr)?,
            },
        }))
    }

    /// A `Column` before a dot.
    pub(super) fn receiver(&mut self, expr: &Expr) -> Result<String> {
        Ok(self.column(expr)?.at_least(Precedence::Atom))
    }

    /// For a place where a string names a column.
    pub(super) fn argument(&mut self, expr: &Expr) -> Result<String> {
        self.bare_name(expr).map_or_else(|| Ok(self.column(expr)?.text), Ok)
    }

    pub(super) fn arguments(&mut self, exprs: &[Expr]) -> Result<Vec<String>> {
        exprs.iter().map(|expr| self.argument(expr)).collect()
    }

    fn bare_name(&self, expr: &Expr) -> Option<String> {
        let column = expr.written().column().filter(|column| self.sql.scope.has(column))?;
        Some(column_name(self.sql.scope.qualifier(column, self.qualify), &column.name))
    }

    /// For a place where any Python value is a literal.
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Fragment> {
        self.plain_value(expr).map_or_else(|| self.column(expr), |value| Ok(Fragment::atom(value)))
    }

    /// The Python value of a literal, if PySpark gives that value the literal's type.
    pub(super) fn plain_value(&mut self, expr: &Expr) -> Option<String> {
        let (value, ty) = (expr.written().literal_value()?, &expr.written().ty);
        let keeps_type = match (value, ty) {
            // SQL's `1.5` is a DECIMAL and Python's a DOUBLE, which is all the same where it becomes one anyway.
            (Value::Decimal(_), _) if expr.ty == Type::Double => {
                return self.value(&cast::cast(value, ty, &expr.ty).ok()?, &expr.ty);
            }
            (Value::Null, _) => *ty == Type::Void,
            (Value::Decimal(_), _) => is_natural(value, ty),
            (Value::Int(number), Type::BigInt) => !Type::Int.int_range().contains(number),
            _ => matches!(ty, Type::Boolean | Type::Int | Type::Double | Type::String | Type::Date | Type::Timestamp),
        };
        if keeps_type { self.value(value, ty) } else { None }
    }

    /// For what the DataFrame API has no form for.
    fn in_sql(&mut self, expr: &Expr) -> Result<String> {
        if let Some(subquery) = expr.find(|part| matches!(*part.kind, ExprKind::Subquery(_))) {
            return Err(no_form("a subquery in an expression that needs F.expr").at(&subquery.span));
        }
        self.sql_texts += 1;
        let text = self.sql.expr(expr)?.text.split('\n').map(str::trim_start).join(" ");
        Ok(format!("F.expr({})", string(&finished(&text))))
    }

    pub(super) fn case(&mut self, branches: &[(Expr, Expr)], otherwise: Option<&Expr>) -> Result<String> {
        let mut calls = Vec::new();
        for (when, then) in branches {
            calls.push(call(".when", &[self.column(when)?.text, self.operand(then)?.text]));
        }
        if let Some(otherwise) = otherwise {
            calls.push(call(".otherwise", &[self.operand(otherwise)?.text]));
        }
        Ok(format!("F{}", calls.join(if fits(&calls.concat()) { "" } else { "\n" })))
    }

    pub(super) fn operator(&mut self, operator: Operator, own: &Call) -> Result<Option<Fragment>> {
        use Operator::*;
        let (args, symbol) = (&own.args, own.entry.names[0]);
        Ok(Some(match operator {
            Any => return Err(no_form("ANY")),
            Add | Subtract | Multiply | Divide | Remainder => {
                let binding = if matches!(operator, Add | Subtract) { Precedence::Sum } else { Precedence::Product };
                // Python hands a number on the left to the `Column` on the right.
                let is_number = matches!(args[0].written().ty, Type::Int | Type::Double) || args[0].ty == Type::Double;
                let reflects = is_number && args[0].written().ty != Type::String && !args[1].is_constant();
                let left = if reflects { self.operand(&args[0])? } else { self.column(&args[0])? };
                left.infix(symbol, self.operand(&args[1])?, binding)
            }
            And => self.column(&args[0])?.infix("&", self.column(&args[1])?, Precedence::And),
            Or => self.column(&args[0])?.infix("|", self.column(&args[1])?, Precedence::Or),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                // An integer of any width compares alike.
                let are_integers = args[0].written().ty.is_integer() && args[1].ty.is_integer();
                let right = match args[1].literal_value() {
                    Some(number) if are_integers && !number.is_null() => Fragment::atom(number.int().to_string()),
                    _ => self.operand(&args[1])?,
                };
                let [left, right] = [self.column(&args[0])?, right].map(|side| side.at_least(Precedence::Sum));
                let symbol = if operator == Equal { "==" } else { symbol };
                Fragment::new(format!("{left} {symbol} {right}"), Precedence::PythonComparison)
            }
            Negate => Fragment::new(format!("-{}", self.receiver(&args[0])?), Precedence::Sign),
            Not => Fragment::new(format!("~{}", self.receiver(&args[0])?), Precedence::Sign),
            Item => Fragment::atom(format!("{}[{}]", self.receiver(&args[0])?, self.operand(&args[1])?.text)),
            Positive => Fragment::atom(call("F.positive", &self.arguments(args)?)),
            IntegerDivide => return Ok(None),
            NullSafeEqual => self.method("eqNullSafe", args)?,
            Between => self.method("between", args)?,
            In => self.method("isin", args)?,
            IsNull => self.method("isNull", args)?,
            IsNotNull => self.method("isNotNull", args)?,
        }))
    }

    /// A method of the first argument.
    pub(super) fn method(&mut self, name: &str, args: &[Expr]) -> Result<Fragment> {
        let receiver = self.receiver(&args[0])?;
        let operands: Vec<String> =
            args[1..].iter().map(|arg| self.operand(arg)).map_ok(|code| code.text).try_collect()?;
        Ok(Fragment::atom(receiver + &call(&format!(".{name}"), &operands)))
    }

    fn subquery(&mut self, subquery: &Subquery) -> Result<String> {
        let around = (std::mem::take(&mut self.qualify), std::mem::take(&mut self.computed));
        let frame = self.operand_frame(self.lowered.subquery(&subquery.plan)?, "subquery");
        (self.qualify, self.computed) = around;
        Ok(match (subquery.kind, &subquery.needles[..]) {
            (SubqueryKind::Scalar, _) => method_call(&frame?, "scalar", ""),
            (SubqueryKind::Exists, _) => method_call(&frame?, "exists", ""),
            (SubqueryKind::In, [needle]) => self.receiver(needle)? + &call(".isin", &[frame?]),
            (SubqueryKind::Array, _) => return Err(no_form("ARRAY(SELECT ...)")),
            (SubqueryKind::In, _) => return Err(no_form("an IN of several columns")),
        })
    }

    pub(super) fn sort_keys(&mut self, keys: &[SortKey]) -> Result<Vec<String>> {
        let key = |key: &SortKey| {
            let Some(method) = pyspark::direction(&key.terse()) else { return self.argument(&key.expr) };
            Ok(match self.bare_name(&key.expr) {
                Some(name) => format!("F.{method}({name})"),
                None => format!("{}.{method}()", self.receiver(&key.expr)?),
            })
        };
        keys.iter().map(key).collect()
    }

    /// The variable that holds the window. None if `rangeBetween`, which takes only integers, cannot give its frame.
    fn window(&mut self, window: &WindowCall) -> Result<Option<String>> {
        let (spec, mut order) = (&window.spec, window.spec.order.clone());
        let mut frame = None;
        if shows_frame(window) {
            let by_day = spec.frame.has_range_offset() && order[0].expr.ty == Type::Date;
            let Ok(numbers) = spec.frame.try_map(|offset| distance(offset, by_day).ok_or(())) else { return Ok(None) };
            if by_day {
                let days = Call::new(DateFunction::UnixDate, vec![order[0].expr.clone()]);
                order[0].expr = Expr::new(ExprKind::Call(days), Type::Int, true, &window.span);
            }
            frame = Some(pyspark::frame(&numbers, |_, bound| pyspark::bound(bound, "Window")));
        }
        let mut calls = Vec::new();
        if !spec.partition.is_empty() || (order.is_empty() && frame.is_none()) {
            calls.push(call(".partitionBy", &self.arguments(&spec.partition)?));
        }
        if !order.is_empty() {
            calls.push(call(".orderBy", &self.sort_keys(&order)?));
        }
        calls.extend(frame);
        Ok(Some(self.window_variable(calls, &window_titles(spec))))
    }
}

/// Two window calls that are spelt alike are not equal, as each has a column of its own.
fn is_same_value(a: &Expr, b: &Expr) -> bool {
    let alike = |(a, b): (&WindowCall, &WindowCall)| {
        a.call == b.call && a.spec.shares_layout(&b.spec) && a.spec.frame == b.spec.frame
    };
    a.window().zip(b.window()).map_or_else(|| a == b, alike)
}

fn distance(offset: &Offset, by_day: bool) -> Option<String> {
    let distance = match &offset.ty {
        Type::Interval(..) => (by_day && !offset.ty.is_year_month()).then(|| offset.value.int() / datetime::DAY),
        ty => {
            let whole = cast::cast(&offset.value, ty, &Type::BigInt).ok()?;
            // PySpark takes the largest numbers for unbounded.
            (cast::cast(&whole, &Type::BigInt, ty).ok()? == offset.value && whole.int().unsigned_abs() < 1 << 62)
                .then(|| whole.int())
        }
    };
    distance.map(|distance| distance.to_string())
}

fn type_string(ty: &Type) -> Result<String> {
    let has_names = ty.storage() == crate::value::Storage::Nested;
    Ok(string(&if has_names { finished(&type_name(ty)?) } else { ty.to_string() }))
}

pub(crate) fn no_form(what: &str) -> Diagnostic {
    Diagnostic::unsupported(format!("translating {what} to PySpark")).help("run that query with spark.sql")
}
