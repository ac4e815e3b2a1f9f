//! The cost model against plans and tasks that `scripts/record_costs.py` recorded from real Spark.

use serde_json::{Value, json};

use crate::support::{framewalk, on_program};

#[test]
fn the_figures_are_those_of_sparks_plans() {
    let mut wrong = Vec::new();
    for line in include_str!("../cost/plans.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (language, program) = (case["lang"].as_str().unwrap(), case["program"].as_str().unwrap());
        let output = on_program(&["cost", "--format", "json"], language, program);
        let figures = output.json_lines().pop().map(|cost| {
            let windows = cost["windows"].as_array().unwrap().iter().map(|window| json!({"tasks": window["tasks"]}));
            json!({"shuffles": cost["shuffles"], "sorts": cost["sorts"], "windows": windows.collect::<Vec<_>>()})
        });
        let agrees = match case["refused"].as_str() {
            Some(construct) => output.stderr.contains("does not support the cost") && output.stderr.contains(construct),
            None => figures.as_ref() == Some(&case["expect"]),
        };
        if !agrees {
            wrong.push(format!("{}: Spark runs {}\n{}{}", case["id"], case["plan"], output.stdout, output.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_missing_partition_is_one_full_bar() {
    let text = framewalk(&["cost", "--ascii", "-e", "rank() over (order by amount)"]).success();
    let bars: Vec<&str> = text.lines().filter(|line| line.contains('#')).collect();
    assert!(
        matches!(bars[..], [bar] if bar.contains("task   0") && !bar.contains('.') && bar.ends_with(" 6")),
        "{text}"
    );
    assert!(text.contains("sends every row to one task") && text.contains("a model of Spark's plan"), "{text}");
    assert!(text.is_ascii());
}

#[test]
fn calls_that_share_a_pass_are_named_together() {
    let query =
        "SELECT sum(amount) OVER w AS total, lag(amount) OVER w, rank() OVER (PARTITION BY rep ORDER BY amount) AS r
        FROM sales WINDOW w AS (PARTITION BY rep ORDER BY sale_date)";
    let text = framewalk(&["cost", "-e", query]).success();
    assert!(text.starts_with("1 shuffle, 2 sorts, 2 Window operators\n"), "{text}");
    assert!(
        text.contains("computes total, lag(amount) in one pass") && text.contains("computes r in one pass"),
        "{text}"
    );
    assert!(text.lines().any(|line| line.contains("task  95") && line.ends_with("2  Asha")), "{text}");
}

#[test]
fn long_keys_and_many_tasks_fit_the_screen() {
    let query = "SELECT count(*) OVER (PARTITION BY repeat('幅', 50) || (id % 500)) FROM range(5000)";
    let text = framewalk(&["cost", "-e", query]).success();
    assert!(text.lines().all(|line| unicode_width::UnicodeWidthStr::width(line) <= 80), "{text}");
    assert!(text.lines().count() <= 24, "{text}");
}

#[test]
fn each_table_gets_a_line() {
    let program = "SELECT * FROM sales; SELECT sum(amount) OVER () FROM sales WHERE amount < 0";
    let lines = framewalk(&["cost", "--format", "json", "-e", program]).json_lines();
    assert_eq!((&lines[0]["shuffles"], &lines[0]["windows"]), (&json!(0), &json!([])));
    assert_eq!((&lines[1]["shuffles"], &lines[1]["windows"][0]["tasks"]), (&json!(1), &json!({})));
}

#[test]
fn what_the_model_lacks_is_refused() {
    for query in ["SELECT rep FROM sales EXCEPT SELECT user FROM events", "SELECT (SELECT max(amount) FROM sales)"] {
        assert!(framewalk(&["cost", "-e", query]).refusal().contains("framewalk does not support the cost of"));
    }
}

#[test]
fn tuning_that_the_model_lacks_is_refused_by_name() {
    let ranked = "r = sales.withColumn('n', F.rank().over(Window.partitionBy('rep').orderBy('amount')))";
    let programs = [
        ("py", format!("{ranked}\nr.cache()\nr.filter('n = 1').show()"), "a cached DataFrame"),
        ("py", format!("{ranked}\nr.createTempView('v')\nspark.sql('CACHE TABLE v')\nr.show()"), "a cached DataFrame"),
        ("py", format!("{ranked}\nr.hint('rebalance').show()"), "a hint other than broadcast"),
        ("py", format!("{ranked}\nr.localCheckpoint().show()"), "a checkpoint"),
        ("sql", "SELECT /*+ REPARTITION(3) */ * FROM sales".to_owned(), "remove /*+ REPARTITION(3) */"),
        ("py", "spark.conf.set('spark.sql.join.preferSortMergeJoin', False)\nsales.show()".to_owned(), "SortMergeJoin"),
    ];
    for (language, program, words) in programs {
        let refusal = on_program(&["cost"], language, &program).refusal();
        assert!(refusal.contains("does not support the cost of") && refusal.contains(words), "{program}\n{refusal}");
    }
    let released = on_program(&["cost"], "py", &format!("{ranked}\nr.cache()\nr.unpersist()\nr.show()")).success();
    assert!(released.starts_with("1 shuffle, 1 sort"), "{released}");
}
