//! What a typing rule can do to the call whose type it decides.

use super::{Accepts, AggregateFunction, DateFunction, Function};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::dialect::{Dialect, Meeting};
use crate::plan::{Call, Expr};
use crate::value::{Type, Value};

/// A call whose type is being decided.
pub(crate) struct Typing<'a> {
    pub call: &'a mut Call,
    pub dialect: &'static dyn Dialect,
}

impl Typing<'_> {
    pub(crate) fn ty(&self, at: usize) -> Type {
        self.call.args[at].ty.clone()
    }

    pub(crate) fn cast(&mut self, at: usize, to: &Type) {
        self.call.args[at] = self.dialect.cast(self.call.args[at].clone(), to);
    }

    /// Replaces an argument, and leaves the name of an unaliased call as it was.
    pub(crate) fn rewrite(&mut self, at: usize, arg: Expr) {
        self.call.written_names.push((at, self.call.args[at].label()));
        self.call.args[at] = arg;
    }

    /// Casts an argument as a parameter that `accepts` this would.
    pub(crate) fn accept(&mut self, at: usize, accepts: Accepts) -> Result<()> {
        let target =
            self.dialect.argument_type(accepts, &self.ty(at)).ok_or_else(|| self.mismatch(at, accepts.describe()))?;
        self.cast(at, &target);
        Ok(())
    }

    /// Checks the type of an argument that Spark does not cast. A bare NULL passes.
    pub(crate) fn insist(&self, at: usize, wanted: &str, holds: impl Fn(&Type) -> bool) -> Result<()> {
        let ty = self.ty(at);
        if ty == Type::Void || holds(&ty) { Ok(()) } else { Err(self.mismatch(at, wanted)) }
    }

    /// Casts an argument to the type in which it is compared with the first. The first stays as it is, since it has
    /// other uses, and the engine casts it for each comparison.
    pub(crate) fn compare_with_first(&mut self, at: usize) -> Result<()> {
        let mut first = self.call.args[0].clone();
        self.dialect.unify([&mut first, &mut self.call.args[at]], Meeting::Comparable, "a comparison").map(drop)
    }

    /// Casts the arguments from `first` on to their common type.
    pub(crate) fn unify_from(&mut self, first: usize) -> Result<Type> {
        self.dialect.unify(&mut self.call.args[first..], Meeting::Common, self.call.name)
    }

    /// The error for an argument that is not `wanted`, as in "a date".
    pub(crate) fn mismatch(&self, at: usize, wanted: &str) -> Diagnostic {
        let error = mismatch(self.call.name, &self.call.args[at], wanted, self.dialect);
        let error = if self.dialect.name().is_spark() && at == 1 { days_not_interval(error, self.call) } else { error };
        // Spark tries to make a TIME of a date for the percentiles, and fails on its own workings for a pattern.
        match self.call.function() {
            Function::Aggregate(AggregateFunction::Median | AggregateFunction::Percentile)
            | Function::Date(DateFunction::ToTimestamp) => error,
            _ => error.kind(ErrorKind::TypeMismatch),
        }
    }

    /// Checks a constant argument.
    pub(crate) fn require(&self, at: usize, wanted: &str, holds: impl Fn(&Value) -> bool) -> Result<()> {
        if !self.call.constant(at).is_null() && holds(self.call.constant(at)) {
            return Ok(());
        }
        let parameter = self.call.entry.params[at].name;
        Err(Diagnostic::new(format!("the `{parameter}` of {} must be {wanted}", self.call.name))
            .at(&self.call.args[at].span)
            .help(format!("give {wanted} here")))
    }
}

fn mismatch(function: &str, arg: &Expr, wanted: &str, dialect: &dyn Dialect) -> Diagnostic {
    let help = match &arg.written().ty {
        Type::Boolean if wanted.contains("number") && dialect.rules().standard => "for 1 or 0, write (condition)::int",
        Type::BigInt if wanted.contains("whole") && dialect.rules().standard => "write (...)::int",
        Type::Boolean if wanted.contains("number") => "to count a condition, use count_if, or cast it to INT",
        Type::BigInt if wanted.contains("INT") => {
            arg.span.language.pick("write CAST(... AS INT)", "add .cast(\"int\")")
        }
        _ => "cast it, or give another column",
    };
    Diagnostic::new(format!("`{function}` needs {wanted} here"))
        .at(&arg.span)
        .label(format!("this is {}", dialect.type_name(&arg.written().ty)))
        .help(help)
}

/// MySQL's `date_sub(day, INTERVAL 7 DAY)`.
fn days_not_interval(error: Diagnostic, call: &Call) -> Diagnostic {
    let ("date_sub" | "date_add", [date, interval]) = (call.name, &call.args[..]) else { return error };
    if !interval.ty.is_interval() {
        return error;
    }
    let (sign, written) = (if call.name == "date_sub" { '-' } else { '+' }, interval.span.one_line());
    let help = format!(
        "in Spark it takes a number of days; with an interval, write {} {sign} {written}",
        date.span.one_line()
    );
    let error = error.without_advice().help(help);
    match written.to_uppercase().replace('\'', "").split(' ').collect::<Vec<_>>()[..] {
        ["INTERVAL", days, "DAY" | "DAYS"] => error.mend(&interval.span, days),
        _ => error,
    }
}
