//! Holds "why this value?" against the engine.

use super::*;

/// `id`, `g` and `k` decide filters, joins, groups and orders. The last two cells decide nothing.
type Stored = (i64, i64, Option<i64>, Option<i64>);

const TABLES: [&str; 2] = ["t", "u"];

fn stored() -> impl Strategy<Value = Vec<Stored>> {
    let cell = || option::weighted(0.85, -9..40i64);
    vec((0..3i64, 0..4i64, cell(), cell()), 1..7)
}

/// A step that reads `s`, and has its columns.
fn step() -> impl Strategy<Value = String> {
    let value = select(vec![
        "a + b * 2",
        "(a - b) * (a + 1)",
        "a - (b - k)",
        "-a - -b",
        "coalesce(a, b, 0) + 1",
        "CASE WHEN k > 1 THEN a + 1 WHEN g = 0 THEN b END",
        "a - lag(b) OVER (PARTITION BY g ORDER BY id)",
        "lead(a, 2, b) OVER (ORDER BY id)",
        "sum(a) OVER (PARTITION BY g ORDER BY k)",
        "b + max(a) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)",
        "sum(a) FILTER (WHERE k > 0) OVER (ORDER BY k RANGE 1 PRECEDING)",
        "first_value(b) OVER (PARTITION BY k ORDER BY id DESC)",
        "a * rank() OVER (ORDER BY k)",
        "a - (SELECT min(b) FROM u WHERE u.g = s.g)",
    ]);
    let whole = select(vec![
        "SELECT * FROM s WHERE k <> 1",
        "SELECT * FROM s ORDER BY k DESC, id LIMIT 4",
        "SELECT min(id) AS id, g, count(*) % 4 AS k, sum(a) AS a, max(b) AS b FROM s GROUP BY g",
        "SELECT s.id * 10 + u.id AS id, s.g, u.k, s.a + u.a AS a, u.b FROM s JOIN u ON s.k = u.k",
        "SELECT s.id * 10 + coalesce(u.id, 9) AS id, s.g, s.k, u.a, s.b FROM s LEFT JOIN u ON s.g = u.g",
        "SELECT id * 2 AS id, g, k, a, b FROM s UNION ALL SELECT id * 2 + 1, g, k, b, a FROM u",
        "SELECT * FROM s WHERE EXISTS (SELECT 1 FROM u WHERE u.g = s.g)",
        "SELECT id * 2 + pos AS id, g, k, col AS a, b FROM (SELECT *, posexplode(array(a, b)) FROM s)",
    ]);
    prop_oneof![
        value.prop_map(|value| format!("SELECT id, g, k, {value} AS a, b FROM s")),
        whole.prop_map(str::to_owned)
    ]
}

fn program(tables: &[Vec<Stored>; 2], steps: &[String]) -> String {
    let cell = |cell: &Option<i64>| cell.map_or("NULL".to_owned(), |number| number.to_string());
    let set_up = TABLES.iter().zip(tables).map(|(name, rows)| {
        let rows =
            rows.iter().enumerate().map(|(id, (g, k, a, b))| format!("({id}, {g}, {k}, {}, {})", cell(a), cell(b)));
        format!(
            "CREATE TABLE {name} (id BIGINT, g BIGINT, k BIGINT, a BIGINT, b BIGINT); INSERT INTO {name} VALUES {};\n",
            rows.format(", ")
        )
    });
    let query = steps
        .iter()
        .fold("SELECT * FROM t".to_owned(), |inner, step| step.replacen("FROM s", &format!("FROM ({inner}) s"), 1));
    format!("{}SELECT a FROM ({query}) ORDER BY id", set_up.collect::<String>())
}

fn column(program: &str) -> Vec<Value> {
    let result = lines(Session::default().run(program)).pop().unwrap();
    result["rows"].as_array().unwrap().iter().map(|row| row[0].clone()).collect()
}

/// The engine works out each form of `1 + 2 * 3 = 1 + 6 = 7`. False for a line that is not such arithmetic.
fn holds_arithmetic(text: &str) -> bool {
    let text = text.split(". ").next().unwrap().replace('−', "-");
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    if !text.contains(" = ") || words.into_iter().any(|word| !["NULL", "coalesce"].contains(&word)) {
        return false;
    }
    let forms = text.split(" = ").map(|form| format!("CAST({form} AS BIGINT)")).join(", ");
    let row = &lines(Session::default().run(&format!("SELECT {forms}")))[0]["rows"][0];
    assert!(row.as_array().unwrap().iter().all_equal(), "{text}");
    true
}

#[test]
fn the_arithmetic_gives_the_value_and_no_row_outside_the_sources_changes_it() {
    let mut runner = TestRunner::deterministic();
    let cases = (0..150).map(|_| ([stored(), stored()], vec(step(), 1..5)).new_tree(&mut runner).unwrap().current());
    let check = |(tables, steps): ([Vec<Stored>; 2], Vec<String>)| {
        let text = program(&tables, &steps);
        let (mut sums, mut changes) = (0, 0);
        for (row, value) in column(&text).into_iter().enumerate().step_by(2).take(3) {
            let why = lines(Session::default().why(&text, row, "a")).remove(0);
            assert_eq!((&why["value"], &why["complete"]), (&value, &true.into()), "{text}");
            let texts =
                why["steps"].as_array().unwrap().iter().map(|step| step["text"].as_str().unwrap()).collect_vec();
            let shown = if value.is_null() { "NULL".to_owned() } else { value.to_string() };
            assert!(texts[0].contains(&shown), "{text}\nrow {row} is {shown}, and not {}", texts[0]);
            sums += texts.into_iter().filter(|text| holds_arithmetic(text)).count();

            let mut changed = tables.clone();
            for (name, rows) in TABLES.iter().zip(&mut changed) {
                let sources = why["sources"][name].as_array().cloned().unwrap_or_default();
                for (at, row) in rows.iter_mut().enumerate().filter(|(at, _)| !sources.contains(&(*at).into())) {
                    (row.2, row.3) = (Some(1000 + at as i64), Some(-1000 - at as i64));
                    changes += 1;
                }
            }
            assert_eq!(column(&program(&changed, &steps))[row], value, "{text}\nrow {row}: {why}");
        }
        (sums, changes)
    };
    let (sums, changes) =
        cases.collect_vec().into_par_iter().map(check).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    assert!(sums > 200 && changes > 1000, "only {sums} sums and {changes} changed rows were tried");
}
