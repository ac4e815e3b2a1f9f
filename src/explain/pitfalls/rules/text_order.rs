use std::ops::Range;

use chrono::{Datelike, NaiveDate};

use crate::diagnostic::Language;
use crate::explain::pitfalls::subject::cell;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::{Change, Conversion};
use crate::value::{Column, Type, Value, datetime};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "text-order",
    explanation: "\
        Text is sorted character by character, whatever it spells. So 10 comes before 9, and 01/15/2026 before \
        12/31/2025. Only numbers padded to one width and dates written as 2026-01-15 happen to sort correctly. Cast \
        the key to a number, or read it with to_date.",
    check,
};

/// Spark's pattern, and chrono's for the text followed by the fields that it lacks.
const DATE_PATTERNS: [(&str, &str, &str); 15] = [
    ("yyyy-M-d", "%Y-%m-%d", ""),
    ("yyyy/M/d", "%Y/%m/%d", ""),
    ("M/d/yyyy", "%m/%d/%Y", ""),
    ("d/M/yyyy", "%d/%m/%Y", ""),
    ("d-M-yyyy", "%d-%m-%Y", ""),
    ("M-d-yyyy", "%m-%d-%Y", ""),
    ("d.M.yyyy", "%d.%m.%Y", ""),
    ("d-MMM-yyyy", "%d-%b-%Y", ""),
    ("d MMM yyyy", "%d %b %Y", ""),
    ("MMM d, yyyy", "%b %d, %Y", ""),
    ("yyyy-M", "%Y-%m|%d", "|1"),
    ("M/yyyy", "%m/%Y|%d", "|1"),
    ("MMM yyyy", "%b %Y|%d", "|1"),
    ("MMM", "%b|%d|%Y", "|1|1970"),
    ("MMMM", "%B|%d|%Y", "|1|1970"),
];

fn check(subject: &Subject) -> Option<Evidence> {
    let keys = subject.keys().order.iter().enumerate();
    keys.filter(|(_, (key, _))| key.ty.is_text() && !matches!(key.ty, Type::Enum(_))).find_map(|(at, (key, _))| {
        // 03/04/2026 can be read in two ways, and the order has to be wrong in both.
        let mut found = readings(key).map(|(values, conversion)| evidence(subject, at, values, conversion));
        let Some(first) = found.next() else { return money(subject, at, key) };
        let first = first?;
        found.all(|other| other.is_some()).then_some(first)
    })
}

/// Amounts such as `$1,200.00`.
fn money(subject: &Subject, at: usize, key: &Column) -> Option<Evidence> {
    let amount = |text: Value| {
        let Value::Text(text) = &text else { return Some(text) };
        let digits = text.trim_matches(['$', '€', '£', ' ']);
        let has_thousands = digits.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
        digits
            .replace(',', "")
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite() && has_thousands)
            .map(Value::Double)
    };
    let values = Column::from_values(&Type::Double, &key.values().map(amount).collect::<Option<Vec<_>>>()?);
    let (found, expr) =
        (evidence(subject, at, values, Conversion::Cast(Type::Double))?, &subject.call.spec.order[at].expr);
    let (typed, all) = (expr.span.text(), expr.span.dialect.pick("", ", 'g'", ""));
    let read = match expr.span.language {
        Language::Sql => Some(format!("CAST(regexp_replace({typed}, '[^0-9.-]', ''{all}) AS DECIMAL(18, 2))")),
        Language::PySpark => subject
            .functions_prefix()
            .map(|f| format!("{f}regexp_replace({typed}, \"[^0-9.-]\", \"\").cast(\"decimal(18,2)\")")),
    };
    Some(Evidence {
        fix: read.and_then(|read| subject.replacing("Read the amounts as numbers", &expr.span, &read)),
        ..found
    })
}

/// Each way to read all of the text as numbers or as dates.
fn readings(key: &Column) -> impl Iterator<Item = (Column, Conversion)> {
    let read = |ty: Type, parse: &dyn Fn(&str) -> Option<Value>| {
        let values = key.values().map(|text| if text.is_null() { Some(text) } else { parse(text.text()) });
        Some(Column::from_values(&ty, &values.collect::<Option<Vec<_>>>()?))
    };
    let numbers = read(Type::BigInt, &|text| text.trim().parse::<i64>().ok().map(Value::Int)).or_else(|| {
        read(Type::Double, &|text| {
            text.trim().parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::Double)
        })
    });
    let numbers = numbers.map(|numbers| (numbers.clone(), Conversion::Cast(numbers.ty)));
    let dates = DATE_PATTERNS.into_iter().filter_map(move |(pattern, format, rest)| {
        let dates = read(Type::Date, &|text| {
            let date = NaiveDate::parse_from_str(&[text, rest].concat(), format).ok();
            date.filter(|date| date.year() >= 1000).map(|date| datetime::days(date).into())
        });
        Some((dates?, Conversion::Date(Some(pattern))))
    });
    numbers.into_iter().chain(dates)
}

fn evidence(subject: &Subject, at: usize, values: Column, conversion: Conversion) -> Option<Evidence> {
    let (layout, order) = (&subject.walk.layout, &subject.keys().order);
    let (text, direction) = &order[at];
    let first_backwards = |positions: Range<usize>| {
        let neighbours = layout.places_in(positions).filter(|place| place.position > place.partition.start);
        neighbours.map(|place| (layout.row(place.position - 1), layout.row(place.position))).find(|(a, b)| {
            let (first, second) = (values.get(*a), values.get(*b));
            let backwards = if direction.descending { first < second } else { first > second };
            backwards
                && !first.is_null()
                && !second.is_null()
                && order[..at].iter().all(|(key, _)| key.get(*a) == key.get(*b))
        })
    };
    let anywhere = first_backwards(0..subject.walk.height())?;
    let difference = subject.difference(&subject.with_keys(|keys| keys.order[at].0 = values.clone()))?;
    let (before, after) =
        first_backwards(layout.place(subject.walk.position(difference.row)).partition).unwrap_or(anywhere);
    let (name, before, after) = (subject.key_name(at), cell(text, before), cell(text, after));
    let kind = match conversion {
        Conversion::Date(Some(pattern)) => format!("dates ({pattern})"),
        _ => "numbers".to_owned(),
    };
    Some(Evidence {
        row: Some(difference.row),
        headline: format!("{name} is text, so {before} sorts before {after}"),
        message: format!(
            "{name} holds {kind} as text, which sorts character by character: {before} comes before {after}. So {} gets \
             {}. Sorted by value, it would get {}. {}",
            subject.row_name(difference.row),
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix(format!("Read {name} as {kind}"), &[Change::Convert(at, conversion)]),
        ..Evidence::default()
    })
}
