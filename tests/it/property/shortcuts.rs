//! Each shortcut of the engine against the row-by-row way, which is the definition, in each dialect.

use framewalk::internal::Limits;

use super::*;

const DIALECTS: [&str; 3] = ["spark", "postgres", "mysql"];

/// The same seeded table in a session that takes shortcuts, and in one that takes none.
fn sessions(dialect: &str, rows: usize) -> [Session; 2] {
    let mut random = fastrand::Rng::with_seed(7);
    let words = [
        "'Ab '",
        "' ab'",
        "'AB'",
        "''",
        "'Éa'",
        "'12'",
        "'a rather long text, in all'",
        "'A RATHER LONG TEXT, IN ALL'",
    ];
    let row = |id: usize| {
        let cells = [
            random.i32(-3..9).to_string(),
            format!("{}.{:02}", random.i32(-999..999), random.u8(..20) * 5),
            format!("{}.{:06}", random.i128(-(10i128.pow(22))..10i128.pow(22)), random.u32(..1_000_000)),
            words[random.usize(..words.len())].to_owned(),
            format!("DATE '{}'", ["1969-12-30", "1969-12-31", "1970-01-01", "1970-01-12"][random.usize(..4)]),
            format!(
                "TIMESTAMP '{} {:02}:30:00'",
                ["1969-12-31", "1970-01-01", "1970-01-05"][random.usize(..3)],
                random.u8(..24)
            ),
        ];
        format!("({id}, {})", cells.map(|cell| if random.u8(..8) == 0 { "NULL".to_owned() } else { cell }).join(", "))
    };
    let moment = if dialect == "mysql" { "DATETIME" } else { "TIMESTAMP" };
    let mut session = Session::in_dialect(dialect);
    let columns =
        format!("id INT, n INT, price DECIMAL(10,2), vast DECIMAL(30,6), word VARCHAR(40), day DATE, seen {moment}");
    session
        .run(&format!("CREATE TABLE t ({columns}); INSERT INTO t VALUES {}", (0..rows).map(row).join(", ")))
        .unwrap();
    [session.clone(), session.limited(Limits { row_by_row: true, ..Limits::default() })]
}

/// An error has to be the same too. Each query runs in some dialect.
fn agree(rows: usize, queries: &[String]) {
    let all = DIALECTS.map(|dialect| sessions(dialect, rows));
    queries.par_iter().for_each(|query| {
        let outcomes = all.each_ref().map(|both| both.each_ref().map(|session| session.clone().run(query)));
        for (dialect, [quick, plain]) in DIALECTS.iter().zip(&outcomes) {
            assert!(quick == plain, "{dialect}: {query}\n{:.300}\n{:.300}", format!("{quick:?}"), format!("{plain:?}"));
        }
        let ran = |[outcome, _]: &[Result<String, String>; 2]| {
            outcome.as_ref().err().is_none_or(|error| error.contains("in the row with"))
        };
        assert!(outcomes.iter().any(ran), "{query}: {:?}", outcomes[0][0]);
    });
}

#[test]
fn kernels_and_distinct_values_give_what_each_row_would() {
    let numbers = ["n", "price", "vast", "2.50", "id * 300000"];
    let pairs = itertools::iproduct!(numbers, ["+", "-", "*", "/", "<", "="], numbers);
    let mut exprs = pairs.map(|(left, sign, right)| format!("({left}) {sign} nullif({right}, 0)")).collect_vec();
    let casts = itertools::iproduct!(numbers, ["DECIMAL(12,1)", "DECIMAL(38,9)", "DECIMAL(4,2)", "SMALLINT", "BIGINT"]);
    exprs.extend(casts.map(|(number, ty)| format!("CAST({number} AS {ty})")));
    exprs.extend(
        itertools::iproduct!(["price", "vast"], [-1, 0, 1, 8])
            .map(|(number, places)| format!("round({number}, {places})")),
    );
    exprs.extend(["hour", "day", "WEEK", "month", "year"].map(|unit| format!("date_trunc('{unit}', seen)")));
    let others = "price / n; 10 % n; abs(n); CAST(seen AS DATE); day + n; day - n; day - DATE '1970-01-01'; datediff(day, seen); \
        last_day(day); extract(month FROM day); date_format(day, 'y'); lower(trim(word)); length(word); coalesce(word, 'none'); \
        substring(word, 2, 3); concat(upper(word), n); word LIKE 'a%'; word = 'ab'; word < 'b'; CAST(word AS DECIMAL(5,0)); \
        CASE WHEN word = '12' THEN CAST(word AS DECIMAL(5,0)) END; count(*) OVER (PARTITION BY lower(word)); \
        sum(vast) OVER (PARTITION BY word)";
    exprs.extend(others.split("; ").map(str::to_owned));
    agree(300, &exprs.iter().map(|expr| format!("SELECT {expr} AS x FROM t")).collect_vec());
}

#[test]
fn bounded_joins_and_joined_subqueries_give_what_each_pair_would() {
    let conditions = [
        "b.id BETWEEN a.id - 2 AND a.id",
        "a.id BETWEEN b.id AND b.id + 2",
        "b.word = a.word AND b.price > a.price AND b.price <= a.price + 100",
        "b.n = a.n AND a.day >= b.day AND b.id < a.id",
        "b.word < a.word AND b.id = a.id + 1",
        "b.id > a.id + 130 AND b.id < 1000 / a.n",
    ];
    let shapes = [
        "SELECT a.id, b.id FROM t a JOIN t b ON @",
        "SELECT a.id, b.id FROM t a LEFT JOIN t b ON @",
        "SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE @)",
        "SELECT id, (SELECT count(*) + 1 FROM t b WHERE @), (SELECT sum(b.price) FROM t b WHERE @) FROM t a",
    ];
    agree(140, &itertools::iproduct!(shapes, &conditions[..5]).map(|(shape, on)| shape.replace('@', on)).collect_vec());
    agree(140, &[shapes[0].replace('@', &conditions[5].replace("a.n", "nullif(a.n, 0)"))]);
}

/// The texts are too many for the first table that numbers them, and their sides have different dictionaries.
#[test]
fn a_join_on_texts_pairs_the_rows_that_their_numbers_do() {
    let [session, _] = sessions("spark", 600);
    let sides = "WITH a AS (SELECT id, n, nullif(id % 250, 7) AS k FROM t), b AS (SELECT id, n, nullif(id % 200 + 100, 107) AS k FROM t)";
    let keys = ["concat('a name that is long: ', @.k)", "concat(repeat('x', @.k % 20), @.k)"];
    let joins = ["JOIN", "FULL JOIN", "LEFT ANTI JOIN"];
    for (key, join, on) in itertools::iproduct!(keys, joins, ["$a = $b", "$a <=> $b", "$a <=> $b AND a.n = b.n"]) {
        let [texts, numbers] = [key, "@.k"].map(|key| {
            let on = on.replace("$a", &key.replace('@', "a")).replace("$b", &key.replace('@', "b"));
            session.clone().run(&format!("{sides} SELECT * FROM a {join} b ON {on}")).unwrap()
        });
        assert!(texts == numbers && texts.len() > 1000, "{key} {join} {on}");
    }
}

#[test]
fn groups_that_are_made_in_parts_are_those_of_the_whole() {
    let calls = "count(*), count(price), sum(n), sum(price * n), sum(vast), min(word), max(seen)";
    let queries = [
        format!("SELECT {calls} FROM t"),
        format!("SELECT word, {calls} FROM t WHERE id > 600 GROUP BY word"),
        format!("SELECT n, day, {calls} FROM t GROUP BY n, day"),
        format!("SELECT {calls} FROM t WHERE id < 0"),
        "SELECT word, sum(1000 % (id - 2000)) FROM t GROUP BY word".to_owned(),
    ];
    agree(2100, &queries);
}
