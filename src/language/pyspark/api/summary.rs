//! A DataFrame's statistics: `describe`, `summary`, `corr` and `cov`.

use super::column::{Column, cast};
use super::frame::terms;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::syntax::{GroupBy, Select, Term, TermKind};
use crate::plan::{Plan, SetKind};
use crate::value::{Type, Value};

impl Machine<'_> {
    /// A row for each statistic, with each number as text.
    pub(super) fn summary(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        let (given, span) = (args.spread()?, &args.span);
        let (plan, statistics) = match (args.name.as_str(), given.is_empty()) {
            ("summary", true) => (plan.clone(), vec!["count", "mean", "stddev", "min", "25%", "50%", "75%", "max"]),
            ("summary", false) => (plan.clone(), given.iter().map(Arg::text).collect::<Result<_>>()?),
            (_, all) => {
                let chosen = if all { plan.clone() } else { self.select(plan, terms(&given)?, span)? };
                (chosen, vec!["count", "mean", "stddev", "min", "max"])
            }
        };
        let row = |statistic: &str| {
            let mut items = vec![Term::literal(statistic, Type::String, span).alias("summary")];
            for (at, column) in plan.columns.iter().enumerate() {
                if column.ty.is_numeric() || column.ty == Type::String {
                    let measured = measure(statistic, Column::at(&plan, at, span), &column.ty, span)?;
                    items.push(cast(measured, &Type::String).alias(&column.name));
                }
            }
            let group_by = Some(GroupBy { span: span.clone(), ..GroupBy::default() });
            self.analyzer().select(&plan, &Select { items, group_by, ..Select::default() }, span)
        };
        let union =
            |table: Plan, statistic: &&str| self.analyzer().set(&table, &row(statistic)?, SetKind::Union, true, span);
        statistics[1..].iter().try_fold(row(statistics[0])?, union)
    }

    /// `corr` and `cov`, which count a NULL as 0.
    pub(crate) fn statistic(&mut self, plan: &Plan, args: &Args) -> Result<Object> {
        let function = match args.name.as_str() {
            "corr" => "corr",
            "cov" => "covar_samp",
            _ => return Err(args.unsupported("DataFrame")),
        };
        let (columns, [_]) = args.bind(["col1", "col2"], ["method"])?;
        let span = &args.span;
        let number = |column| Term::call("coalesce", vec![cast(column, &Type::Double), Term::integer(0, span)], span);
        let call = Term::call(function, terms(&columns)?.into_iter().map(number).collect(), span);
        let plan = self.select(plan, vec![call], span)?;
        Ok(Object::Float(match self.collect(&plan)?.column(0).get(0) {
            Value::Null if function == "corr" => f64::NAN,
            value => value.double(),
        }))
    }
}

fn measure(statistic: &str, column: Term, ty: &Type, span: &Span) -> Result<Term> {
    let number = match ty {
        Type::String => Term::new(TermKind::Cast { term: column.clone(), to: Type::Double, or_null: true }, span),
        _ => column.clone(),
    };
    Ok(match (statistic, statistic.strip_suffix('%').and_then(|percent| percent.parse::<f64>().ok())) {
        ("count" | "min" | "max", _) => Term::call(statistic, vec![column], span),
        ("mean" | "stddev", _) => Term::call(statistic, vec![number], span),
        (_, Some(percent)) => {
            let fraction = Term::literal(percent / 100.0, Type::Double, span);
            let value = Term::call("percentile_approx", vec![number, fraction], span);
            if matches!(ty, Type::Decimal(..)) { with_places_of_a_double(value, span) } else { value }
        }
        _ => {
            return Err(Diagnostic::unsupported(format!("the statistic `{statistic}`"))
                .help("give count, mean, stddev, min, max or a percentile such as 75%"));
        }
    })
}

/// Spark's percentile of decimals has the places of Java's text for a double: 40.1, 5.0, 3.0E7 and 1.0E-4.
fn with_places_of_a_double(decimal: Term, span: &Span) -> Term {
    let edits = [(r"(\.\d*[1-9])0+$|\.0+$", "$1"), (r"^-?\d{1,7}$", "$0.0"), (r"^-?0\.0{3,}[1-9]$", r"$0\0")];
    // A bare percentile cannot be cast to text.
    edits.into_iter().fold(cast(Term::call("coalesce", vec![decimal], span), &Type::String), |text, (old, new)| {
        let [old, new] = [old, new].map(|part| Term::literal(part, Type::String, span));
        Term::call("regexp_replace", vec![text, old, new], span)
    })
}
