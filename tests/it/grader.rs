//! The grader, through `drill grade`, on a pack of its own.

use serde_json::{Value, json};

use crate::support::{Output, framewalk, on_program};

const DRILL: &str = r#"# Best bid

```toml
level = "easy"
concepts = ["ties"]
```

## Exercise

For each lot return `lot`, the `bidder` with the highest amount, and that `amount`. Of equal bids the first name wins.

Table: bids

| lot STRING | bidder STRING | amount INT |
|---|---|---|
| clock | Ana | 30 |
| clock | Bo | 40 |
| vase | Cy | 10 |
| vase | Di | 20 |

```toml
names = ["amount"]

[data.bids]
unique = [["lot", "bidder"]]
```

### Solution

```sql
SELECT lot, bidder, amount FROM bids
QUALIFY row_number() OVER (PARTITION BY lot ORDER BY amount DESC, bidder) = 1
```

```python
w = Window.partitionBy("lot").orderBy(F.desc("amount"), "bidder")
result = bids.withColumn("n", F.row_number().over(w)).where("n = 1").drop("n")
```
"#;

fn in_pack(drill: &str, arguments: &[&str]) -> Output {
    let pack = tempfile::tempdir().unwrap();
    std::fs::write(pack.path().join("pack.toml"), "format = 1\nname = \"own\"\ntitle = \"Own\"\n").unwrap();
    std::fs::create_dir(pack.path().join("drills")).unwrap();
    std::fs::write(pack.path().join("drills/best.md"), drill).unwrap();
    framewalk(&[arguments, &[pack.path().to_str().unwrap()]].concat())
}

fn grade(answer: &str) -> Value {
    let output = in_pack(DRILL, &["drill", "grade", "best", "--format", "json", "-e", answer, "--pack"]);
    let verdict = output.json_lines().pop().unwrap_or_else(|| panic!("{}", output.stderr));
    assert_eq!(output.status, i32::from(verdict["passed"] != true));
    verdict
}

fn top(window: &str) -> Value {
    grade(&format!("SELECT lot, bidder, amount FROM bids QUALIFY {window} = 1"))
}

#[test]
fn any_right_answer_passes() {
    for answer in [
        "SELECT lot, min(bidder) AS who, amount * 1.0 AS amount FROM bids b
         WHERE amount = (SELECT max(amount) FROM bids WHERE lot = b.lot) GROUP BY lot, amount ORDER BY 1 DESC",
        "SELECT amount, bidder, lot FROM bids QUALIFY rank() OVER (PARTITION BY lot ORDER BY -amount, bidder) = 1",
        "best = bids.groupBy('lot').agg(F.max('amount').alias('amount'))
bids.join(best, ['lot', 'amount']).groupBy('lot', 'amount').agg(F.min('bidder')).show()",
    ] {
        assert_eq!(grade(answer)["passed"], true, "{answer}");
    }
}

#[test]
fn a_tie_that_the_example_lacks_is_found_and_shrunk_to_two_rows() {
    let verdict = top("rank() OVER (PARTITION BY lot ORDER BY amount DESC)");
    let rows = verdict["counterexample"]["bids"]["rows"].as_array().unwrap();
    assert_eq!((rows.len(), &rows[0][0], &rows[0][2]), (2, &rows[1][0], &rows[1][2]));
    assert_eq!(verdict["expected"]["rows"].as_array().unwrap().len(), 1);
    assert_eq!(verdict["actual"]["rows"].as_array().unwrap().len(), 2);
}

#[test]
fn luck_with_ties_fails_and_is_called_that() {
    let verdict = top("row_number() OVER (PARTITION BY lot ORDER BY amount DESC)");
    assert_eq!(verdict["mistake"], "no-tiebreaker");
    assert!(verdict["message"].as_str().unwrap().contains("only by luck"));
}

#[test]
fn a_sort_before_dropping_duplicates_is_luck_too() {
    let verdict = grade("bids.orderBy(F.desc('amount'), 'bidder').dropDuplicates(['lot'])");
    assert_eq!(verdict["mistake"], "sort-before-group");
}

#[test]
fn known_mistakes_are_named() {
    assert_eq!(top("row_number() OVER (ORDER BY amount DESC, bidder)")["mistake"], "no-partition");
    assert_eq!(top("row_number() OVER (PARTITION BY lot ORDER BY amount, bidder)")["mistake"], "wrong-direction");
}

#[test]
fn an_answer_that_cannot_be_right_is_told_why() {
    for (answer, why) in [
        ("SELECT * FROM VALUES ('clock', 'Bo', 40), ('vase', 'Di', 20) t(lot, bidder, amount)", "does not read `bids`"),
        ("SELECT lot FROM bids", "gives 1 column, and the task asks for 3"),
        ("SELECT lot, bidder, amount AS a FROM bids", "a column named `amount`"),
        ("SELECT lot, bider, amount FROM bids", "bidder"),
    ] {
        let verdict = grade(answer);
        assert_eq!((&verdict["passed"], &verdict["counterexample"]), (&json!(false), &Value::Null));
        assert!(verdict["message"].as_str().unwrap().contains(why), "{verdict}");
    }
}

#[test]
fn check_reports_by_line_what_a_drill_gets_wrong() {
    let lucky = in_pack(&DRILL.replace(r#"F.desc("amount"), "bidder""#, r#"F.desc("amount")"#), &["check"]).refusal();
    assert!(lucky.contains("this solution does not pass") && lucky.contains("best.md:36"), "{lucky}");
    let untied = DRILL.replace(r#"[["lot", "bidder"]]"#, r#"[["lot", "bidder"], ["amount"]]"#);
    assert!(
        in_pack(&untied, &["check", "--strict"]).refusal().contains("still passes when spoilt by \"no-tiebreaker:1\"")
    );
}

#[test]
fn a_printed_solution_passes_in_each_language() {
    for (language, extension) in [("sql", "sql"), ("pyspark", "py")] {
        let solution = framewalk(&["drill", "solution", "kiln-average", "--lang", language]).success();
        assert!(on_program(&["drill", "grade", "kiln-average"], extension, &solution).success().starts_with("Right"));
    }
}

#[test]
fn a_statement_is_printed_without_its_answer() {
    let statement = framewalk(&["drill", "show", "kiln-average"]).success();
    assert!(statement.contains("expected") && statement.contains("avg_cracked") && !statement.contains("OVER"));
    assert!(framewalk(&["drill", "show", "kiln-average", "--answers"]).success().contains("OVER"));
    assert!(framewalk(&["drill", "show", "kiln-averge"]).refusal().contains("did you mean `kiln-average`"));
}
