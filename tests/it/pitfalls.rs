//! Each pitfall fires on its mistake, is gone after its fix, and stays silent on the correct queries nearest to it.

use serde_json::Value;

use crate::support::{framewalk, on_program};

fn lint(program: &str) -> Vec<Value> {
    let output = framewalk(&["lint", "--format", "json", "-e", program]);
    assert_eq!(output.status, 0, "{program}\n{}", output.stderr);
    output.json_lines()
}

/// The pitfall fires and its message has each of `facts`. Its fix removes it, and brings no other.
#[track_caller]
fn fires(id: &str, program: &str, facts: &[&str]) {
    let findings = lint(program);
    let finding = findings.iter().find(|finding| finding["pitfall"] == id);
    let finding = finding.unwrap_or_else(|| panic!("no {id} in {program}: {findings:?}"));
    let message = finding["message"].as_str().unwrap();
    assert!(facts.iter().all(|fact| message.contains(fact)), "{message}");
    assert!(finding["headline"].as_str().unwrap().chars().count() <= 70);
    let fixed = finding["fix"]["program"].as_str().unwrap_or_else(|| panic!("no fix for {program}"));
    for left in lint(fixed) {
        let was_there = findings.iter().any(|finding| finding["pitfall"] == left["pitfall"]);
        assert!(left["pitfall"] != id && was_there, "{fixed}\n{left}");
    }
}

#[track_caller]
fn silent(id: &str, programs: &[&str]) {
    for program in programs {
        let findings = lint(program);
        assert!(findings.iter().all(|finding| finding["pitfall"] != id), "{program}\n{findings:?}");
    }
}

/// A PySpark program that adds `call`, over the window `w`, to a table.
fn python(table: &str, window: &str, call: &str) -> String {
    format!("w = Window.{window}\n{table}.withColumn('x', {call}).show()")
}

#[test]
fn default_range_ties() {
    let (id, facts) = ("default-range-ties", &["sale_date = 2026-01-01", "gets 250", "would get 100"]);
    fires(id, "sum(amount) over (partition by region order by sale_date)", facts);
    fires(id, &python("sales", "partitionBy('region').orderBy('sale_date')", "F.sum('amount').over(w)"), facts);
    silent(
        id,
        &[
            "sum(amount) over (partition by rep order by sale_date)",
            "sum(amount) over (partition by region order by sale_date range unbounded preceding)",
            "min(sale_date) over (partition by region order by sale_date)",
            "select distinct sale_date, sum(amount) over (order by sale_date) from sales",
            "select * from (select *, sum(amount) over (partition by region order by sale_date) s from sales) where amount < 100",
            &python("sales", "partitionBy('region').orderBy('sale_date', 'rep')", "F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn missing_tiebreaker() {
    let id = "missing-tiebreaker";
    fires(
        id,
        "select * from updates qualify row_number() over (partition by id order by updated_at desc) = 1",
        &["packed", "cancelled"],
    );
    fires(id, &python("sales", "partitionBy('region').orderBy('amount')", "F.lag('rep').over(w)"), &["amount = 150"]);
    fires(id, "select *, last(amount) over (partition by user) from events", &["no order"]);
    // Reversing three tied rows leaves the middle one in place.
    fires(
        id,
        "select v from values (1, 'a'), (1, 'b'), (1, 'c'), (2, 'd') t(k, v) qualify row_number() over (order by k) = 2",
        &["3 rows"],
    );
    silent(
        id,
        &[
            "rank() over (partition by region order by amount)",
            "select * from sales qualify row_number() over (partition by region order by amount) = 1",
            "select amount, row_number() over (order by amount) from sales",
            "select *, row_number() over (partition by user order by day) from logins",
            "select *, sum(v) over () from values (0.1d), (0.2d), (0.3d) t(v)",
            "select *, size(collect_list(rep) over (partition by region)) from sales",
            &python("sales", "partitionBy('region').orderBy('amount', 'rep')", "F.row_number().over(w)"),
        ],
    );
}

#[test]
fn last_value_frame() {
    let id = "last-value-frame";
    fires(id, "select *, last_value(amount) over (partition by user order by ts) from events", &["gets 10", "get 20"]);
    fires(
        id,
        &python("events", "partitionBy('user').orderBy('ts')", "F.nth_value('amount', 2).over(w)"),
        &["gets NULL", "get 30"],
    );
    silent(
        id,
        &[
            "select *, last_value(celsius) ignore nulls over (partition by sensor order by hour) from readings",
            "select *, first_value(amount) over (partition by user order by ts) from events",
            "select *, last(amount) over (partition by user order by ts rows between 1 preceding and 1 preceding) from events",
            &python("readings", "partitionBy('sensor').orderBy('hour')", "F.last('celsius', ignorenulls=True).over(w)"),
        ],
    );
}

#[test]
fn ordered_total() {
    let id = "ordered-total";
    fires(
        id,
        "select *, 100 * amount / sum(amount) over (partition by user order by ts) from events",
        &["gets 10", "get 60"],
    );
    fires(id, "select *, avg(amount) over (partition by user order by ts) as user_avg from events", &["user_avg"]);
    fires(
        id,
        "w = Window.partitionBy('user').orderBy('ts')
events.withColumn('n', F.rank().over(w)).withColumn('t', F.sum('amount').over(w)) \\
    .withColumn('share', F.col('amount') / F.col('t')).show()",
        &["gets 10", "get 60"],
    );
    silent(
        id,
        &[
            "select *, sum(amount) over (partition by user order by ts) as total from events",
            "select *, sum(amount) over (partition by user order by ts) as user_running_total from events",
            "select *, amount / sum(amount) over (partition by user order by ts) as share_so_far from events",
            "select *, sum(amount) over (order by ts) / sum(amount) over () from events",
            "select *, sum(amount) over w / count(*) over w from events window w as (partition by user order by ts)",
            &python("events", "partitionBy('user')", "F.col('amount') / F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn rank_gap() {
    let (id, ranked) =
        ("rank-gap", "select * from salaries qualify rank() over (partition by dept order by salary desc)");
    fires(id, &format!("{ranked} = 3"), &["Dana", "Gus", "finds none", "Kai"]);
    fires(id, &format!("{ranked} = 1"), &["Hana", "Jin", "keeps 2 rows"]);
    let second = "w = Window.partitionBy('region').orderBy(F.desc('amount'))
sales.withColumn('r', F.rank().over(w)).filter(F.col('r') == 2).show()";
    fires(id, second, &["amount = 150", "finds none"]);
    silent(
        id,
        &[
            &format!("{ranked} <= 3"),
            &format!("{ranked} = 9"),
            "rank() over (order by amount desc)",
            "select distinct dept, salary from salaries qualify rank() over (partition by dept order by salary desc) = 1",
            &second.replace("F.rank", "F.dense_rank"),
        ],
    );
}

#[test]
fn rows_are_not_days() {
    let id = "rows-are-not-days";
    fires(
        id,
        "select *, sum(price) over (partition by item order by day rows 2 preceding) from prices",
        &["3 days", "134.00", "92.00"],
    );
    fires(
        id,
        &python("prices.filter('item = \"cocoa\"')", "partitionBy('item').orderBy('day')", "F.lag('price').over(w)"),
        &["2026-03-04", "47.00", "NULL"],
    );
    fires(
        id,
        &python("sales", "partitionBy('rep').orderBy('sale_date').rowsBetween(-1, 0)", "F.sum('amount').over(w)"),
        &["240", "90"],
    );
    let months = "select *, lag(v) over (order by m) from values (date'2025-12-01', 0), (date'2026-01-01', 1), (date'2026-02-01', 2), (date'2026-04-01', 3) t(m, v)";
    fires(id, months, &["2 months"]);
    silent(
        id,
        &[
            &months.replace("04-01", "03-01"),
            "select *, day - lag(day) over (partition by item order by day) from prices",
            "select *, lag(day) over w, lag(price) over w from prices window w as (partition by item order by day)",
            "select *, lag(total) over (partition by customer_id order by ordered_on) from orders",
            "select *, sum(price) over (partition by item order by day rows unbounded preceding) from prices",
            "select *, avg(price) over (partition by item order by day rows 2 preceding) as last_3_rows from prices",
            "select lag(id) over (order by d) from (select id, date'2026-01-05' + int(id) d from range(19) where id % 7 < 5)",
            &python(
                "prices.filter('day < date\"2026-03-05\"')",
                "partitionBy('item').orderBy('day')",
                "F.lag('price').over(w)",
            ),
        ],
    );
}

#[test]
fn nulls_sort_first() {
    let (id, facts) = ("nulls-sort-first", &["Ivo", "gets 1", "PostgreSQL", "give it 5"]);
    fires(id, "select *, rank() over (partition by dept order by salary) from salaries", facts);
    fires(id, &python("salaries", "partitionBy('dept').orderBy('salary')", "F.rank().over(w)"), facts);
    silent(
        id,
        &[
            "select *, rank() over (partition by dept order by salary desc) from salaries",
            "select *, rank() over (partition by dept order by salary nulls first) from salaries",
            "select *, rank() over (partition by id order by salary) from salaries",
            &python("salaries", "partitionBy('dept').orderBy(F.asc_nulls_last('salary'))", "F.rank().over(w)"),
        ],
    );
}

#[test]
fn order_by_partition_key() {
    let id = "order-by-partition-key";
    fires(
        id,
        "select *, rank() over (partition by user order by upper(user)) from events",
        &["all 3 rows", "all get 1"],
    );
    fires(id, &python("events", "partitionBy('user').orderBy(F.lit(1))", "F.row_number().over(w)"), &["user = u1"]);
    silent(
        id,
        &[
            "select *, rank() over (partition by user order by user, ts) from events",
            "select * from logins qualify row_number() over (partition by user, day order by day) = 1",
            &python("salaries", "partitionBy('id').orderBy('id')", "F.rank().over(w)"),
        ],
    );
}

#[test]
fn text_order() {
    let id = "text-order";
    let ranked = |texts: &str| format!("select *, rank() over (order by v) from values {texts} t(v)");
    fires(id, &ranked("('9'), ('10')"), &["10 comes before 9"]);
    fires(id, &ranked("('Jan'), ('Feb')"), &["Feb comes before Jan"]);
    let dates = "spark.createDataFrame([('12/31/2025',), ('01/15/2026',)], ['d'])";
    fires(id, &python(dates, "orderBy(F.desc('d'))", "F.rank().over(w)"), &["12/31/2025 comes before 01/15/2026"]);
    silent(
        id,
        &[
            &ranked("('09'), ('10')"),
            &ranked("('9'), ('10'), ('x')"),
            &ranked("('01/02/2026'), ('02/01/2026')"),
            &python("sales", "orderBy('sale_date')", "F.rank().over(w)"),
        ],
    );
}

#[test]
fn descending_range() {
    let (id, facts) = ("descending-range", &["from ts 2 to 3", "gives 50", "give 40"]);
    fires(id, "select *, sum(amount) over (partition by user order by ts desc range 1 preceding) from events", facts);
    fires(
        id,
        &python(
            "events",
            "partitionBy('user').orderBy(F.col('ts').desc()).rangeBetween(-1, 0)",
            "F.sum('amount').over(w)",
        ),
        facts,
    );
    silent(
        id,
        &[
            "select *, sum(amount) over (order by ts desc range between 1 preceding and 1 following) from events",
            "select *, sum(amount) over (order by ts desc range unbounded preceding) from events",
            &python("events", "orderBy(F.desc('ts')).rangeBetween(0, 1)", "F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn rows_without_order() {
    let (id, facts) = ("rows-without-order", &["gets 10", "get 40"]);
    fires(id, "select *, sum(amount) over (partition by user rows 1 preceding) from events", facts);
    fires(id, &python("events", "partitionBy('user').rowsBetween(-1, 0)", "F.sum('amount').over(w)"), facts);
    silent(
        id,
        &[
            "sum(amount) over (partition by rep rows between unbounded preceding and unbounded following)",
            &python("events", "partitionBy('user').rowsBetween(0, 0)", "F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn empty_frame() {
    let id = "empty-frame";
    fires(
        id,
        "count(*) over (partition by rep order by amount rows between 7 preceding and 5 preceding)",
        &["reaches no row", "gets 0"],
    );
    fires(
        id,
        &python("events", "partitionBy('user').orderBy('ts').rowsBetween(2, 0)", "F.sum('amount').over(w)"),
        &["starts after it ends", "NULL"],
    );
    silent(
        id,
        &[
            "select sum(amount) over (order by ts rows between 1 following and current row) from events where ts < 0",
            &python("events", "partitionBy('user').orderBy('ts').rowsBetween(-2, -1)", "F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn no_partition() {
    let id = "no-partition";
    fires(id, "rank() over (order by amount)", &["all 6 rows"]);
    let sorted = "select lag(v) over (order by k, n) from values ('a', 1, 5), ('a', 2, 6), ('b', 1, 7) t(k, n, v)";
    assert_eq!(lint(sorted)[0]["pitfall"], id);
    fires(id, &python("sales", "partitionBy(F.lit(1))", "F.sum('amount').over(w)"), &["constant", "all 6 rows"]);
    silent(
        id,
        &[
            "select rep, sum(amount) / sum(sum(amount)) over () from sales group by rep",
            "select rep from (select *, rank() over (order by amount) from sales)",
            &python("sales", "partitionBy('rep')", "F.sum('amount').over(w)"),
        ],
    );
}

#[test]
fn skewed_partition() {
    let id = "skewed-partition";
    let table = |rows: usize, key: &str| format!("(select {key} as k, id % 7 as g from range({rows}))");
    let counted = |table: &str| format!("select count(*) over (partition by k) from {table}");
    let in_python = |table: &str| python(&format!("spark.sql('{table}')"), "partitionBy('k')", "F.count('*').over(w)");
    let skewed = table(10_000, "if(id % 10 < 8, null, id)");
    fires(id, &counted(&skewed), &["8000 have k = NULL"]);
    fires(id, &in_python(&skewed), &["8000 have k = NULL"]);
    silent(id, &[&counted(&skewed.replace("10000", "100")), &in_python(&table(10_000, "id % 3"))]);
}

#[test]
fn a_window_that_several_tables_show_is_reported_once() {
    let program =
        "create temp view v as select *, sum(amount) over (partition by region order by sale_date) s from sales;
        select * from v; select rep, s from v";
    assert_eq!(lint(program).len(), 1);
}

#[test]
fn the_cause_is_reported_before_the_cost_and_without_its_echoes() {
    let ids: Vec<Value> =
        lint("sum(amount) over (order by 1)").iter().map(|finding| finding["pitfall"].clone()).collect();
    assert_eq!(ids, ["order-by-partition-key", "no-partition"]);
}

#[test]
fn windows_in_subqueries_and_recursions_are_safe_to_lint() {
    let inner = "select * from sales where amount in (select sum(amount) over (partition by region order by sale_date) from sales)";
    assert_eq!(lint(inner)[0]["pitfall"], "default-range-ties");
    silent(
        "missing-tiebreaker",
        &[
            "with recursive t(n) as (select 1 union all select n + 1 from t where n < 3) select row_number() over (order by n) from t",
        ],
    );
}

#[test]
fn text_says_where_and_how_to_fix() {
    let program = "SELECT *,\n  sum(amount) OVER (PARTITION BY region ORDER BY sale_date)\nFROM sales";
    let text = on_program(&["lint", "--explain"], "sql", program).success();
    assert!(text.starts_with("default-range-ties: "), "{text}");
    assert!(
        ["\n  line 2: sum(amount)", "\n  fix: Use a ROWS frame", "\n  why: "].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(framewalk(&["lint", "-e", "select * from sales"]).success(), "");
    framewalk(&["lint", "-e", "select 1 / (amount - 50) from sales"]).refusal();
}

const SCORES: &str = "from values ('a', 'p', 3), ('a', 'q', 9), ('b', 'r', 5) t(team, name, score)";
const DAYS: &str = "(select date_add(date '2025-05-01', cast(id as int)) as day, 1 as n from range(10))";

#[test]
fn constant_key() {
    let id = "constant-key";
    fires(
        id,
        &format!("select name, rank() over (order by \"score\" desc) {SCORES}"),
        &["piece of text", "would get 3"],
    );
    fires(id, &format!("select name, score, rank() over (order by 2 desc) {SCORES}"), &["With the column score"]);
    fires(id, &format!("select team, sum(score) over (partition by 'team') {SCORES}"), &["gets 17", "would get 12"]);
    let fixed = &lint(&format!("select name, rank() over (order by 'score' desc) {SCORES}"))[0]["fix"]["program"];
    assert!(fixed.as_str().unwrap().contains("(order by score desc)"), "{fixed}");
    silent(
        id,
        &[
            &format!("select name, row_number() over (order by 1) {SCORES}"),
            &format!("select row_number() over (order by 'x') {SCORES}"),
        ],
    );
}

#[test]
fn an_order_that_makes_a_running_value_is_found_without_a_telling_name() {
    let id = "ordered-total";
    fires(
        id,
        &format!("select max(score) over (partition by team order by score) as x {SCORES}"),
        &["gives score back"],
    );
    fires(id, &format!("select avg(score) over (partition by team order by score) as x {SCORES}"), &["would get 6.0"]);
    fires(
        id,
        &format!("select collect_list(name) over (partition by team order by score) all_names {SCORES}"),
        &["[p, q]"],
    );
    let both = &lint(&format!("select team, count(*) over (order by team) {SCORES}"))[0];
    assert_eq!(both["other_fix"]["label"], "Count for each team");
    silent(id, &[&format!("select max(score) over (order by name) as x {SCORES}")]);
}

#[test]
fn running_without_order() {
    let id = "running-without-order";
    fires(id, &format!("select day, sum(n) over () as running_n from {DAYS}"), &["all 10 rows", "get 10"]);
    silent(id, &[&format!("select day, sum(n) over () as total from {DAYS}")]);
}

#[test]
fn fill_keeps_nulls() {
    let table = "spark.createDataFrame([(1, 5.5), (2, None), (3, 7.0)], 'tick int, v double')";
    let window = "orderBy('tick').rowsBetween(Window.unboundedPreceding, 0)";
    fires("fill-keeps-nulls", &python(table, window, "F.last('v').over(w)"), &["gets NULL", "would get 5.5"]);
    fires(
        "fill-keeps-nulls",
        "select last_value(v) over (order by k) from values (1, 5), (2, null), (3, 7) t(k, v)",
        &["would get 5"],
    );
    silent("fill-keeps-nulls", &[&python(table, window, "F.last('v', True).over(w)")]);
}

#[test]
fn frames_of_the_wrong_length() {
    let seconds = |back: &str| format!("orderBy(F.col('day').cast('timestamp').cast('long')).rangeBetween({back}, 0)");
    let table = format!("spark.sql(\"select * from {DAYS}\")");
    fires("days-on-seconds", &python(&table, &seconds("-6"), "F.sum('n').over(w)"), &["counts seconds", "gets 1"]);
    silent("days-on-seconds", &[&python(&table, &seconds("-6 * 86400"), "F.sum('n').over(w)")]);
    let week = |frame: &str| format!("select sum(n) over (order by day {frame} preceding) as n_7_days from {DAYS}");
    for frame in ["range interval 7 days", "rows 7"] {
        fires("frame-one-too-long", &week(frame), &["holds 8", "gets 8"]);
    }
    silent("frame-one-too-long", &[&week("range interval 6 days"), &week("rows 6")]);
}

#[test]
fn nan_is_not_null() {
    let table = "spark.createDataFrame([(1, 2.0), (2, float('nan')), (3, 4.0)], 'tick int, v double')";
    fires("nan-is-not-null", &python(table, "orderBy('tick')", "F.avg('v').over(w)"), &["is not skipped", "gets NaN"]);
    fires(
        "nan-is-not-null",
        &python(table, "orderBy(F.desc('v'))", "F.rank().over(w)"),
        &["above every number", "gets 1"],
    );
    silent("nan-is-not-null", &[&python(table, "orderBy('tick')", "F.lag('v').over(w)")]);
}

#[test]
fn amounts_as_text() {
    let ranked =
        "select rank() over (order by gain desc), gain from values ('$9.00'), ('$1,200.00'), ('$75.00') t(gain)";
    fires("text-order", ranked, &["$9.00 comes before $75.00"]);
}

#[test]
fn repeat_splits_island() {
    let islands = |table: &str| {
        format!(
            "select user, count(*) from (select user, date_sub(day, row_number() over (partition by user order by day)) g from {table}) group by user, g"
        )
    };
    fires("repeat-splits-island", &islands("logins"), &["day = 2026-04-02", "gets 3", "would get 2"]);
    silent("repeat-splits-island", &[&islands("(select distinct * from logins)")]);
}

/// Only `tied` leaves a tie open, and that only in the north's first two rows, which are Asha's and Ben's.
#[test]
fn a_window_in_a_long_chain_is_judged_by_what_is_shown() {
    let program = |column: &str, end: &str| {
        let steps =
            "for i in range(40):\n    d = d.withColumn(f'@{i}', F.col('amount') - F.lag('amount', i).over(w))\n";
        format!(
            "by = Window.partitionBy('region')\nw = by.orderBy('sale_date', 'rep')\nd = sales\n{}\
             tied = F.row_number().over(by.orderBy('sale_date'))\nd = d.withColumn('x', {column})\n{}d{end}.show()",
            steps.replace('@', "a"),
            steps.replace('@', "b"),
        )
    };
    let id = "missing-tiebreaker";
    let first_day = ".where(\"region = 'north' and sale_date = '2026-01-01'\")";
    let other_days = ".where(\"sale_date > '2026-01-01'\")";
    for (column, end) in [("tied", ""), ("tied + F.col('a1') * 0", ""), ("tied * F.col('amount')", first_day)] {
        fires(id, &program(column, end), &["sale_date = 2026-01-01"]);
    }
    let unseen = [("tied * 0", ""), ("tied > 2", ""), ("tied", ".drop('x')"), ("tied", other_days)];
    let last_row = ("tied", ".orderBy(F.desc('sale_date'), 'rep').limit(1)");
    for (column, end) in unseen.into_iter().chain([last_row]) {
        silent(id, &[&program(column, end)]);
    }
}

/// 100,000 rows in teams of ten, in which `day` counts from 0. In the team `tied`, the last two rows share a day.
fn teams(tied: &str) -> String {
    format!(
        "(select id, id div 10 as team, if(id div 10 {tied} and id % 10 = 9, 8, id % 10) as day from range(100000))"
    )
}

#[test]
fn a_large_table_is_judged_by_some_partitions_if_they_prove_a_finding() {
    let running =
        |tied: &str| format!("select *, sum(id) over (partition by team order by day) s from {}", teams(tied));
    // 0 + 1 + ... + 9 against 0 + 1 + ... + 8.
    fires("default-range-ties", &running(">= 0"), &["row 9 (8, 0, 8)", "gets 45", "would get 36", "At least"]);
    fires("default-range-ties", &running("= 9999"), &["row 99999 (99998, 9999, 8)", "gets 999945", "may differ too"]);
    // A total mixes the partitions, so all are read.
    let total = format!("select sum(s) from ({})", running(">= 0"));
    fires("default-range-ties", &total, &["In all, 10000 rows differ"]);
    silent("default-range-ties", &[&format!("select max(s) from ({})", running(">= 0"))]);
}

#[test]
fn what_the_first_partitions_do_not_show_is_looked_for_in_all() {
    let latest = |wanted: &str| {
        let number = "row_number() over (partition by team order by day desc)";
        format!("select * from (select *, {number} n from {}) where n = 1 and {wanted}", teams(">= 0"))
    };
    fires("missing-tiebreaker", &latest("team = 9000"), &["row 90009 (90008, 9000, 8)", "gets 1", "would get 2"]);
    silent("missing-tiebreaker", &[&latest("team < 0")]);
    // The late team wins whichever of its tied rows is first, though in the early teams alone the winner would change.
    let best = format!(
        "select team, day + id * (1 - sign(team div 9999)) from ({}) qualify rank() over (order by team desc) = 1",
        latest("true")
    );
    silent("missing-tiebreaker", &[&best]);
}

#[test]
fn a_finding_names_a_row_that_is_shown() {
    let rows = "values ('a', 1, 1), ('a', 2, 2), ('a', 2, 3), ('b', 1, 4), ('b', 1, 5) t(team, day, id)";
    let first = format!("select * from {rows} qualify row_number() over (partition by team order by day) = 1");
    fires("missing-tiebreaker", &first, &["row 4 (b, 1, 4) and row 5 (b, 1, 5)", "row 4 gets 1", "would get 2"]);
    let running =
        format!("select * from (select *, sum(id) over (partition by team order by day) from {rows}) where team = 'b'");
    fires("default-range-ties", &running, &["row 4 (b, 1, 4)", "gets 9", "would get 4"]);
    let ids = format!(
        "select id from {rows} qualify row_number() over (partition by team order by day desc) <= if(team = 'a', 2, 1)"
    );
    fires("missing-tiebreaker", &ids, &["row 4 gets 1", "would get 2"]);
    let unordered = format!(
        "select * from (select *, row_number() over (partition by team order by team) from {rows}) where team = 'b'"
    );
    let message = lint(&unordered)[0]["message"].to_string();
    assert!(message.contains("all 2 rows of team = b tie. So row 4"), "{message}");
}
