use crate::diagnostic::DialectName;
use crate::explain::pitfalls::subject::name;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::plan::catalog::Operator;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "integer-share",
    explanation: "\
        In PostgreSQL a whole number divided by a whole number is a whole number: the fraction is dropped, so a part of \
        a total is 0. A cast or a round around the quotient comes too late. Make one side a NUMERIC before you divide, \
        as in 100.0 * part / total, or part::numeric / total.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    (subject.walk.dialect() == DialectName::Postgres).then_some(())?;
    // Whoever also takes a remainder means to divide whole numbers.
    subject.operations(Operator::Remainder, |_, _, total| !total.is_constant()).is_empty().then_some(())?;
    let divisions =
        subject.operations(Operator::Divide, |whole, _, total| whole.ty.is_integer() && subject.is_read_by(total));
    divisions.iter().find_map(|division| {
        let (part, total, _) = division.with_remainder(|result| result == 0)?;
        Some(Evidence {
            headline: format!("Whole numbers divide without a fraction: {part} / {total} is 0"),
            message: format!(
                "Both sides of {} are whole numbers, so {part} / {total} gives 0, and not about {:.4}.",
                name(&division.expr),
                part as f64 / total as f64
            ),
            ..Evidence::default()
        })
    })
}
