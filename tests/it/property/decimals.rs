//! Decimal arithmetic and rounding against numbers of any length. The engine has shortcuts for those that fit 128 bits.

use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode};

use super::*;

fn number(random: &mut fastrand::Rng, precision: usize, scale: usize) -> BigDecimal {
    // Fives and zeros make exact halves.
    let digits: String =
        (0..random.usize(1..=precision)).map(|_| b"0123456789550000"[random.usize(..16)] as char).collect();
    let sign = if random.bool() { "-" } else { "" };
    BigDecimal::from_str(&format!("{sign}{digits}e-{scale}")).unwrap()
}

/// `exact` in a type such as `decimal(12,2)`, as JSON has it. NULL if it does not fit.
fn fitted(exact: &BigDecimal, ty: &Value) -> Value {
    let digits = ty.as_str().unwrap().trim_start_matches("decimal(").trim_end_matches(')');
    let (precision, scale) = digits.split(',').map(|part| part.parse::<u64>().unwrap()).collect_tuple().unwrap();
    let rounded = exact.with_scale_round(scale as i64, RoundingMode::HalfUp);
    (rounded.digits() <= precision).then(|| rounded.to_plain_string()).into()
}

#[test]
fn each_operator_gives_the_exact_result_rounded_half_up() {
    let mut random = fastrand::Rng::with_seed(1);
    for [(p1, s1), (p2, s2)] in
        [(5, 2), (18, 0), (20, 10), (38, 6), (38, 30)].into_iter().array_combinations_with_replacement()
    {
        let pairs = (0..60).map(|_| [number(&mut random, p1, s1), number(&mut random, p2, s2)]);
        let pairs = pairs.filter(|[_, b]| *b != 0).collect_vec();
        let rows = pairs.iter().map(|[a, b]| format!("('{}', '{}')", a.to_plain_string(), b.to_plain_string()));
        let query = format!(
            "SET spark.sql.ansi.enabled = false; SELECT a + b, a - b, a * b, a / b, round(a, 1), CAST(a AS DECIMAL(9,1)) \
             FROM (SELECT CAST(a AS DECIMAL({p1},{s1})) a, CAST(b AS DECIMAL({p2},{s2})) b FROM VALUES {} AS v(a, b))",
            rows.format(", ")
        );
        let result = &lines(Session::default().run(&query))[1];
        for (row, [a, b]) in pairs.iter().enumerate() {
            for (column, exact) in [a + b, a - b, a * b, a / b, a.clone(), a.clone()].iter().enumerate() {
                let about = &result["columns"][column];
                assert_eq!(result["rows"][row][column], fitted(exact, &about["type"]), "{about} of {a} and {b}");
            }
        }
    }
}

#[test]
fn a_double_is_rounded_as_it_prints() {
    let mut random = fastrand::Rng::with_seed(2);
    let numbers = (0..600).map(|at| number(&mut random, 15, at % 6)).collect_vec();
    let query = format!(
        "SELECT round(x, 2), bround(x, 2), round(x), CAST(x AS DECIMAL(20,3)) FROM (SELECT double(x) x FROM VALUES {} AS v(x))",
        numbers.iter().map(|number| format!("('{}')", number.to_plain_string())).format(", ")
    );
    let result = &lines(Session::default().run(&query))[0];
    for (number, row) in numbers.iter().zip(result["rows"].as_array().unwrap()) {
        let ways = [(2, RoundingMode::HalfUp), (2, RoundingMode::HalfEven), (0, RoundingMode::HalfUp)];
        for (at, (scale, mode)) in ways.into_iter().enumerate() {
            let expected: f64 = number.with_scale_round(scale, mode).to_plain_string().parse().unwrap();
            assert_eq!(row[at].as_f64().unwrap().to_bits(), expected.to_bits(), "{number} {mode:?} to {scale}");
        }
        assert_eq!(row[3], fitted(number, &"decimal(20,3)".into()), "{number}");
    }
}
