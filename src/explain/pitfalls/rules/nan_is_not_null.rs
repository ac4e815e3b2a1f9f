use crate::diagnostic::Language;
use crate::explain::pitfalls::subject::name;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::value::{Column, Value};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "nan-is-not-null",
    explanation: "\
        NaN is a value, and pandas often leaves it where NULL was meant. Nothing skips it: it makes a sum or an average \
        NaN, a forward fill carries it on, and it sorts above every number. Turn it into NULL first.",
    check,
};

fn is_nan(value: &Value) -> bool {
    matches!(value, Value::Double(number) if number.is_nan())
}

fn has_nan(column: &Column) -> bool {
    column.ty.is_floating() && column.values().any(|value| is_nan(&value))
}

fn check(subject: &Subject) -> Option<Evidence> {
    let (call, walk) = (subject.call, &subject.walk);
    let argument = call.call.args.first().zip(walk.input.arguments.values.first()).filter(|_| call.uses_frame());
    let key = call.spec.order.first().zip(subject.keys().order.first()).map(|(key, (values, _))| (&key.expr, values));
    let spoilt = argument.filter(|(_, values)| has_nan(values)).and_then(|(expr, _)| {
        let position = (0..walk.height()).find(|position| is_nan(&walk.values.get(*position)))?;
        Some((expr, walk.layout.row(position), "is not skipped", "gets NaN".to_owned()))
    });
    let (expr, row, how, outcome) = spoilt.or_else(|| {
        let (expr, values) = key.filter(|(_, values)| has_nan(values) && call.spec.order[0].descending)?;
        let row = values.values().position(|value| is_nan(&value))?;
        Some((expr, row, "sorts above every number", format!("gets {}", walk.value(walk.position(row)))))
    })?;
    let typed = expr.span.text();
    let guarded = match expr.span.language {
        Language::Sql if expr.span.dialect.is_spark() => Some(format!("nanvl({typed}, NULL)")),
        Language::Sql => Some(format!("nullif({typed}, 'NaN')")),
        Language::PySpark => subject.functions_prefix().map(|f| format!("{f}nanvl({typed}, {f}lit(None))")),
    };
    Some(Evidence {
        row: Some(row),
        headline: format!("NaN is not NULL: in {} it {how}", name(expr)),
        message: format!("{} holds NaN, which is not NULL and {how}: {} {outcome}.", name(expr), subject.row_name(row)),
        fix: guarded.and_then(|guarded| subject.replacing("Turn NaN into NULL", &expr.span, &guarded)),
        ..Evidence::default()
    })
}
