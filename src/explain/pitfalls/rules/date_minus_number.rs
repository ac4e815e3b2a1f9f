use crate::diagnostic::DialectName;
use crate::explain::pitfalls::subject::{cell, name};
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::plan::catalog::Operator;
use crate::value::{Type, Value, print};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "date-minus-number",
    explanation: "\
        MySQL reads a date beside a minus sign as the number of its digits, so 2026-02-01 - 1 is 20260200 and not the \
        last of January. A streak found by date - row_number() then breaks at each month's end. Write \
        date - INTERVAL n DAY, or DATEDIFF(a, b) for the days between two dates.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    (subject.walk.dialect() == DialectName::MySql).then_some(())?;
    let differences = subject.operations(Operator::Subtract, |_, date, other| {
        date.ty == Type::Date && (subject.is_read_by(date) || subject.is_read_by(other))
    });
    differences.iter().find_map(|difference| {
        (0..difference.result.len()).find_map(|row| {
            let [Value::Int(date), Value::Int(other), Value::Int(result)] =
                [&difference.left, &difference.right, &difference.result].map(|side| side.get(row))
            else {
                return None;
            };
            // Within a month, the digits count as the days do.
            let meant = match &difference.right.ty {
                Type::Date => (date - other).to_string(),
                ty if ty.is_integer() && other.unsigned_abs() < 100_000 => {
                    print::cell(&(date - other).into(), &Type::Date)
                }
                _ => return None,
            };
            let (left, right) = (cell(&difference.left, row), cell(&difference.right, row));
            let digits = if difference.right.ty == Type::Date { meant.clone() } else { meant.replace('-', "") };
            (digits != result.to_string()).then(|| Evidence {
                headline: format!("MySQL subtracts from a date's digits: {left} - {right} is {result}"),
                message: format!(
                    "In {}, {left} - {right} gives {result}. Counted in days it is {meant}.",
                    name(&difference.expr)
                ),
                ..Evidence::default()
            })
        })
    })
}
